//! The runtime, through its public interface. Where time or order matters, tests use a simulation.

mod auto_traits;
mod borrowed;
mod channel;
mod context;
mod diagnosis;
mod jobs;
mod late;
mod layers;
mod locks;
mod scale;
mod scopes;
mod simulation;
mod stress;
mod threads;
mod time;

use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use unawait::{Runtime, Simulation};

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn seeded(seed: u64) -> Runtime {
    Runtime::simulated(Simulation::new().seed(seed))
}

/// A panic that the panic hook does not print.
fn fail(message: &'static str) {
    resume_unwind(Box::new(message));
}

/// The message with which `code` panics.
#[track_caller]
fn panic_of<T>(code: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(code)) else {
        panic!("it did not panic");
    };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast::<&str>().unwrap().to_string(),
    }
}

/// Runs a test in a second process with `STUCK` set, until it has printed some lines of errors.
fn complaint_of(test: &str, lines: usize) -> String {
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg(test).env("STUCK", "1").stdout(Stdio::null());
    let mut child = again.stderr(Stdio::piped()).spawn().unwrap();
    let errors = BufReader::new(child.stderr.take().unwrap()).lines();
    let text = errors.map_while(Result::ok).take(lines).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    text
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

async fn poll_once<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    std::future::poll_fn(|cx| Poll::Ready(Pin::new(&mut *future).poll(cx))).await
}

fn thread_name() -> String {
    std::thread::current().name().unwrap_or("?").to_owned()
}

/// What happened, in order. Clones share it.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn note(&self, line: impl ToString) {
        self.0.lock().unwrap().push(line.to_string());
    }

    /// A value that notes `line` when it is dropped.
    fn on_drop(&self, line: &'static str) -> impl Send + use<> {
        scopeguard::guard(self.clone(), move |log| log.note(line))
    }

    /// Waits for ever, and notes `line` when it is cancelled.
    fn until_cancelled(&self, line: &'static str) -> impl Future<Output = ()> + use<> {
        let witness = self.on_drop(line);
        async move {
            let _witness = witness;
            std::future::pending().await
        }
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}
