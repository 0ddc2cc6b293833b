//! How a thread of the runtime tells the time and waits. This is all that differs between a real
//! run and a simulation.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// One thread of a runtime. Any thread may ask it the time or `unpark` it; to wait is for the
/// thread itself.
pub(crate) trait Seat: Send + Sync {
    /// The time since the runtime started.
    fn now(&self) -> Duration;

    /// Sleeps until `unpark`, or until the clock shows `until`. It may return for no reason.
    fn park(&self, until: Option<Duration>) -> Woke;

    fn unpark(&self);

    fn block_for(&self, duration: Duration);

    fn is_simulated(&self) -> bool {
        false
    }

    /// Marks the end of a turn, where a simulation may run another thread.
    fn pass(&self) {}

    /// Whether a simulation has run for so long that it is taken to be endless.
    fn is_out_of_turns(&self) -> bool {
        false
    }
}

/// Why [`Seat::park`] returned.
#[derive(PartialEq)]
pub(crate) enum Woke {
    Normally,
    /// No thread of the simulation can go on, and this one is to find out why.
    Stalled,
}

/// The seat of the calling thread, on a real clock that counts from `start`.
pub(crate) fn real(start: Instant) -> Arc<dyn Seat> {
    let thread = thread::current();
    Arc::new(Real { thread, start })
}

struct Real {
    thread: Thread,
    start: Instant,
}

impl Seat for Real {
    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn park(&self, until: Option<Duration>) -> Woke {
        match until {
            None => thread::park(),
            Some(until) => thread::park_timeout(until.saturating_sub(self.now())),
        }
        Woke::Normally
    }

    fn unpark(&self) {
        self.thread.unpark();
    }

    fn block_for(&self, duration: Duration) {
        thread::sleep(duration);
    }
}
