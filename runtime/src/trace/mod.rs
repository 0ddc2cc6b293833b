//! Records a run for `cargo unawait trace`, one line of JSON for each event.
//!
//! The command names a folder in `UNAWAIT_TRACE`, and sends the program's output to the file
//! `output` there. Each event is written at once, so a program that is killed loses none.

mod excerpt;
mod frames;
mod jobs;
mod locks;
mod log;
mod parked;
mod record;
mod recorder;
mod running;
#[cfg(feature = "trace")]
mod start;
mod tasks;
mod turns;
mod values;

use std::sync::Arc;

pub(crate) use frames::{cancelled, follow};
use recorder::recorder;
pub use turns::traced_task;

use crate::job::Observer;

/// Those that want the events of a runtime that starts now: the recorder, and the log.
pub(crate) fn observers() -> impl Iterator<Item = Arc<dyn Observer>> {
    let recorder = recorder().map(|recorder| Arc::new(jobs::Jobs::new(recorder)) as _);
    let log = log::is_wanted().then(|| Arc::new(log::Log) as _);
    recorder.into_iter().chain(log)
}
