//! Time, real or virtual.

mod queue;
mod slots;
mod timers;

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

pub(crate) use timers::Timers;
use timers::nanoseconds;

use crate::job::{Event, Wait, current};

/// Suspends for at least `duration`, counted from the first poll. The thread is free meanwhile.
///
/// A delay of zero does not suspend. One that would end more than 584 years into the run, as
/// `Duration::MAX` would, never ends.
///
/// # Panics
/// When first polled outside a job.
pub fn delay(duration: Duration) -> Delay {
    Delay {
        timers: None,
        number: nanoseconds(duration),
    }
}

/// Holds this thread for `duration`. It stands for a blocking call or a long computation.
///
/// On the real clock it is `thread::sleep`. In a [`Simulation`](crate::Simulation) it takes virtual
/// time only, while the other threads go on, so do not hold a lock of std's across it there.
#[track_caller]
pub fn block_for(duration: Duration) {
    let Some(thread) = current::thread() else {
        return std::thread::sleep(duration);
    };
    let place = std::panic::Location::caller();
    thread.scheduler.emit(|| Event::Blocking(duration, place));
    thread.seat.block_for(duration);
    thread.scheduler.emit(|| Event::Unblocked);
}

/// The time since this runtime started, on its clock, real or virtual.
///
/// # Panics
/// On a thread that belongs to no runtime.
#[track_caller]
pub fn now() -> Duration {
    current::count_call();
    match current::thread() {
        Some(thread) => thread.scheduler.now(),
        None => current::job("now").scheduler().now(),
    }
}

/// The future of [`delay`]. Dropping it takes its timer out of the queue.
#[must_use = "a delay does nothing unless it is awaited"]
pub struct Delay {
    /// The queue that holds its timer, while one is set.
    timers: Option<Arc<Timers>>,
    /// The timer's slot in that queue, or else the nanoseconds yet to wait.
    number: u64,
}

impl Future for Delay {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = &mut *self;
        let Some(timers) = &this.timers else {
            return this.start(cx);
        };
        let slot = this.number as u32;
        if timers.poll(slot, cx.waker()).is_ready() {
            (this.timers, this.number) = (None, 0);
            return Poll::Ready(());
        }
        if current::with_job(|job| job.scheduler().id != timers.scheduler.id) == Some(true) {
            // The runtime that set the timer may have ended, so this one waits for the rest.
            *this = delay(Duration::from_nanos(timers.left(slot)));
            return this.start(cx);
        }
        current::suspend(Wait::Timer)
    }
}

impl Delay {
    fn start(&mut self, cx: &Context<'_>) -> Poll<()> {
        if self.number == 0 {
            current::count_call();
            return Poll::Ready(());
        }
        let timers = current::with_job(|_| Timers::of_this_thread())
            .flatten()
            .expect(
                "`unawait::delay` was awaited outside a runtime: only a coroutine that \
             `unawait::block_on` runs has a timer queue",
            );
        let Some(slot) = timers.set(self.number, cx.waker()) else {
            return current::suspend(Wait::EndOfTime);
        };
        (self.timers, self.number) = (Some(timers), slot.into());
        current::suspend(Wait::Timer)
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        let slot = self.number as u32;
        if let Some(timers) = &self.timers
            && timers.cancel(slot)
            && current::with_job(|job| job.scheduler().id) == Some(timers.scheduler.id)
        {
            timers
                .scheduler
                .emit(|| Event::TimerCancelled(timers.number(slot)));
        }
    }
}

impl fmt::Debug for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.timers {
            None => write!(f, "Delay({:?})", Duration::from_nanos(self.number)),
            Some(_) => f.write_str("Delay(set)"),
        }
    }
}
