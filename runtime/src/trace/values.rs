//! Calls the user's `Debug`, and tells the command of a call that does not return.
//!
//! A `Debug` that locks a mutex which its own thread holds waits for ever. Nothing can end that
//! call, so a thread of ours writes the variable's name to the file `hung`.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::excerpt::Excerpt;
use crate::frames::view::without_paths;
use crate::machine::traced::Value;
use crate::support::lock;

const PATIENCE: Duration = Duration::from_secs(3);

/// The calls of `Debug` that have not returned: the thread, the variable, and since when.
static CALLS: Mutex<Vec<(ThreadId, &str, Instant)>> = Mutex::new(Vec::new());

/// `Debug` is never told to stop, since it may hold a lock. So a list that grows at each step would
/// take quadratic time, and a variable is no longer read once this much of its text has been lost.
const MAX_DISCARDED: usize = 8 << 20;

/// The bytes that have been lost, by the address of the variable's name in its function's table.
static DISCARDED: LazyLock<Mutex<HashMap<usize, usize>>> =
    LazyLock::new(|| Mutex::new(HashMap::with_capacity(64)));

/// What `--hide` has named, with commas between.
static HIDDEN: LazyLock<String> =
    LazyLock::new(|| std::env::var("UNAWAIT_TRACE_HIDE").unwrap_or_default());

/// The text of a variable.
pub(super) fn print(name: &'static str, value: &dyn Debug, _is_std: bool) -> Option<String> {
    if HIDDEN.split(',').any(|hidden| hidden == name) {
        return None;
    }
    let key = name.as_ptr().addr();
    if lock(&DISCARDED).get(&key) > Some(&MAX_DISCARDED) {
        return Some("<too long to read at every step>".to_owned());
    }
    let call = (thread::current().id(), name, Instant::now());
    lock(&CALLS).push(call);
    let (text, discarded) = Excerpt::of(value);
    lock(&CALLS).retain(|other| *other != call);
    if discarded > 0 {
        *lock(&DISCARDED).entry(key).or_default() += discarded;
    }
    Some(text)
}

/// The text of an await's output or a function's result, which go by the name of their keyword.
pub(super) fn of_arm(keyword: &'static str, value: Value<'_>) -> String {
    match value {
        Value::Debug(value) => {
            print(keyword, value, false).unwrap_or_else(|| "<hidden>".to_owned())
        }
        Value::Variant(variant, inside) => format!("{variant}(<{}>)", without_paths(inside)),
        Value::Type(name) => format!("<{}>", without_paths(name)),
    }
}

/// Starts the thread that writes `report`.
pub(super) fn watch_calls(report: PathBuf) {
    let overdue = || {
        let calls = lock(&CALLS);
        let call = calls.iter().find(|(.., since)| since.elapsed() > PATIENCE);
        call.map(|&(_, name, _)| name)
    };
    // If the system refuses the thread, `--timeout` still ends the program.
    _ = thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(PATIENCE / 10);
            if let Some(name) = overdue() {
                return std::fs::write(report, format!("{name}\n"));
            }
        }
    });
}
