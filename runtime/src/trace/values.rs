//! Calls the user's `Debug`, and tells the command of a call that does not return.
//!
//! A `Debug` that locks a mutex which its own thread holds waits for ever. Nothing can end that
//! call, so the file `debug` names it from its start, and the command stops a program in which that
//! file stands still. A thread that watched would keep `block_on` from seeing a deadlock.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use super::excerpt::Excerpt;
use crate::frames::view::without_paths;
use crate::machine::traced::Value;
use crate::support::lock;

static CALLS: Mutex<Calls> = Mutex::new(Calls {
    file: None,
    count: 0,
    open: Vec::new(),
});

struct Calls {
    file: Option<File>,
    count: u64,
    /// The number and the variable of each call that has not returned, oldest first.
    open: Vec<(u64, &'static str)>,
}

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
pub(super) fn print(name: &'static str, value: &dyn Debug, is_std: bool) -> Option<String> {
    if HIDDEN.split(',').any(|hidden| hidden == name) {
        return None;
    }
    let key = name.as_ptr().addr();
    if lock(&DISCARDED).get(&key) > Some(&MAX_DISCARDED) {
        return Some("<too long to read at every step>".to_owned());
    }
    let call = (!is_std).then(|| lock(&CALLS).begin(name));
    let (text, discarded) = Excerpt::of(value);
    if let Some(call) = call {
        lock(&CALLS).end(call);
    }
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

/// From now on, the first line of this file names the oldest call that has not returned.
pub(super) fn report_calls_to(path: &Path) -> io::Result<()> {
    lock(&CALLS).file = Some(File::create_new(path)?);
    Ok(())
}

impl Calls {
    fn begin(&mut self, name: &'static str) -> u64 {
        self.count += 1;
        self.open.push((self.count, name));
        self.report();
        self.count
    }

    fn end(&mut self, call: u64) {
        self.open.retain(|(number, _)| *number != call);
        self.report();
    }

    fn report(&mut self) {
        let oldest = self
            .open
            .first()
            .map(|(number, name)| format!("{number} {name}"));
        let line = oldest.unwrap_or_default() + "\n";
        if let Some(file) = &mut self.file {
            _ = file.rewind().and_then(|()| file.write_all(line.as_bytes()));
        }
    }
}
