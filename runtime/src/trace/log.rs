//! Prints each event of a runtime to the standard error, if `UNAWAIT_LOG` is set.

use std::io::Write;

use crate::job::{Event, Observer, Scheduler};

pub(super) fn is_wanted() -> bool {
    std::env::var_os("UNAWAIT_LOG").is_some_and(|value| !value.is_empty() && value != "0")
}

pub(super) struct Log;

impl Observer for Log {
    fn observe(&self, scheduler: &Scheduler, event: &Event<'_>) {
        let text = match event {
            Event::Spawned(job) => format!("job {} spawned at {}", job.id, job.location),
            Event::Woken(job) => format!("job {} is ready", job.id),
            Event::Resumed(turn) => format!("job {} resumed", turn.job().id),
            Event::Stepped(_) => return,
            Event::Suspended(job, wait) => format!("job {} suspended for {wait}", job.id),
            Event::Cancelled(job) => format!("job {} cancelled", job.id),
            Event::Failed(job, failure) => format!("job {} failed: {}", job.id, failure.message()),
            Event::Finished(job) => format!("job {} finished", job.id),
            Event::TimerSet(timer, deadline) => format!("timer {timer} set for {deadline:?}"),
            Event::TimerFired(timer) => format!("timer {timer} fired"),
            Event::TimerCancelled(timer) => format!("timer {timer} cancelled"),
            Event::ThreadStarted => "thread started".to_owned(),
            Event::ThreadEnded => "thread ended".to_owned(),
            Event::Blocking(time, _) => format!("thread blocked for {time:?}"),
            Event::Unblocked => "thread unblocked".to_owned(),
            Event::Stuck(_) => "the run is stuck".to_owned(),
        };
        let thread = std::thread::current();
        let (time, thread) = (scheduler.now().as_secs_f64(), thread.name().unwrap_or("?"));
        // A log must not stop the program when nobody reads it any more.
        _ = writeln!(std::io::stderr(), "{time:11.6} [{thread}] {text}");
    }
}
