//! What each thread is running, and what the arms of a traced build say of it.

use std::cell::Cell;

use super::record::Record;
use super::recorder::recording;
use super::values;
use crate::machine::traced::{Listen, Listener, Value};
use crate::support::lock;

thread_local! {
    pub(super) static RUNNING: Cell<Running> = const { Cell::new(Running::task(None)) };
}

#[derive(Clone, Copy)]
pub(super) struct Running {
    /// On another executor, the task that is being polled.
    pub task: Option<u64>,
    /// The innermost frame that runs.
    pub frame: Option<u64>,
    /// It has suspended only so that it can be read at a label.
    pub is_paused: bool,
    /// The line of the `return` or the `?` that it is at.
    pub exit: Option<usize>,
}

impl Running {
    /// Outside any frame.
    pub const fn task(task: Option<u64>) -> Self {
        Self {
            task,
            frame: None,
            is_paused: false,
            exit: None,
        }
    }
}

impl Listen for Listener {
    fn reached() -> bool {
        let mut running = RUNNING.get();
        running.is_paused = running.frame.is_some() && recording().is_some();
        RUNNING.set(running);
        running.is_paused
    }

    fn leaving(exit: Option<usize>) {
        RUNNING.set(Running {
            exit,
            ..RUNNING.get()
        });
    }

    fn gave(branch: Option<usize>, output: Value<'_>) {
        let Running { frame, task, .. } = RUNNING.get();
        if let (Some(frame), Some(recorder)) = (frame, recording()) {
            let record = Record::of("enter")
                .plain("frame", frame)
                .text("gave", &values::of_arm("await", output))
                .maybe("branch", branch)
                .plain("views", "[]");
            recorder.write_here(task, record);
        }
    }

    /// The `return` is recorded later, once the frame's variables have been dropped.
    fn returns(result: Value<'_>) {
        if let (Some(frame), Some(recorder)) = (RUNNING.get().frame, recording()) {
            let text = values::of_arm("return", result);
            lock(&recorder.results).push((frame, text));
        }
    }
}
