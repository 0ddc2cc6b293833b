//! The one hook through which jobs, timers and threads are observed.

use std::panic::Location;
use std::time::Duration;

use super::{Failure, JobRef, Scheduler, Turn, Wait};

/// Hears every event of a runtime, on the thread where it happens.
pub(crate) trait Observer: Send + Sync {
    fn observe(&self, scheduler: &Scheduler, event: &Event<'_>);
}

/// One step of the scheduler. Times are on the runtime's clock, real or virtual.
pub(crate) enum Event<'a> {
    /// A job or a scope joined the tree.
    Spawned(&'a JobRef),
    /// The job entered its dispatcher's queue.
    Woken(&'a JobRef),
    /// The job's turn began. The emitting thread holds it, and has not yet polled the future.
    Resumed(&'a Turn<'a>),
    /// The future has been polled or dropped. The job can still be made to fail.
    Stepped(&'a JobRef),
    /// The job's turn is ending. The emitting thread still holds it.
    Suspended(&'a JobRef, Wait),
    /// The job was marked for cancellation.
    Cancelled(&'a JobRef),
    Failed(&'a JobRef, &'a Failure),
    /// The job and all its children have ended. This also ends its turn.
    Finished(&'a JobRef),
    /// The current job started a delay. The number tells it from the other timers that are set.
    TimerSet(u64, Duration),
    TimerFired(u64),
    TimerCancelled(u64),
    ThreadStarted,
    ThreadEnded,
    /// The emitting thread is about to be held this long by `block_for`.
    Blocking(Duration, &'static Location<'static>),
    Unblocked,
    /// The run can never end, for this reason. Every job is cancelled next.
    Stuck(&'a str),
}
