//! Who fires the timers. The main thread fires its own, between turns. Those of all other
//! dispatchers share a thread, so that a busy main thread does not make them late.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::Duration;

use super::queue::Queue;
use crate::job::{Event, Scheduler};
use crate::seat::Seat;
use crate::support::{Local, lock};

thread_local! {
    static SERVING: Local<Arc<Timers>> = const { Local::new() };
}

/// A queue of timers. It has a lock because a `Delay` may move to another thread once it is set.
pub(crate) struct Timers {
    pub(super) scheduler: Arc<Scheduler>,
    inner: Mutex<Inner>,
    /// False only if the queue is empty, so that the main loop need not take the lock to see so.
    maybe_set: AtomicBool,
    /// Has some thread call [`Timers::drive`]. The main thread's queue needs none.
    find_driver: Option<Box<dyn Fn() + Send + Sync>>,
}

// A `Delay` holds its queue, and may cross a `catch_unwind`. A panic leaves no queue half changed.
impl std::panic::RefUnwindSafe for Timers {}

#[derive(Default)]
struct Inner {
    queue: Queue,
    /// Whether a thread is in `drive`, or on its way.
    driven: bool,
    driver: Option<Arc<dyn Seat>>,
}

impl Timers {
    pub fn new(
        scheduler: &Arc<Scheduler>,
        find_driver: Option<Box<dyn Fn() + Send + Sync>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            scheduler: scheduler.clone(),
            inner: Mutex::default(),
            maybe_set: false.into(),
            find_driver,
        })
    }

    /// Runs `code` with this as the queue for the timers that this thread sets.
    pub fn serve<R>(self: &Arc<Self>, code: impl FnOnce() -> R) -> R {
        Local::lend(&SERVING, self.clone(), code)
    }

    pub(super) fn of_this_thread() -> Option<Arc<Self>> {
        Local::with(&SERVING, |timers| timers.clone())
    }

    /// Sets a timer, and gives its slot.
    ///
    /// The clock ends after 584 years. A real run just never gets there, but a simulation would
    /// jump to it, and then have no time left. So it sets no timer there.
    pub(super) fn set(&self, nanos: u64, waker: &Waker) -> Option<u32> {
        let deadline = self.now().saturating_add(nanos);
        if deadline == u64::MAX && self.scheduler.main.is_simulated() {
            return None;
        }
        let waker = waker.clone();
        let mut inner = lock(&self.inner);
        // This comes first, since it panics if the system refuses a thread.
        if let (Some(find_driver), false) = (&self.find_driver, inner.driven) {
            find_driver();
            inner.driven = true;
        }
        let is_first = inner
            .queue
            .next_deadline()
            .is_none_or(|next| deadline < next);
        let slot = inner.queue.insert(deadline, waker);
        self.maybe_set.store(true, Relaxed);
        let set = || Event::TimerSet(self.number(slot), Duration::from_nanos(deadline));
        self.scheduler.emit(set);
        if is_first && let Some(driver) = &inner.driver {
            driver.unpark();
        }
        Some(slot)
    }

    pub(super) fn poll(&self, slot: u32, waker: &Waker) -> Poll<()> {
        lock(&self.inner).queue.poll(slot, waker)
    }

    /// The nanoseconds until a timer is due.
    pub(super) fn left(&self, slot: u32) -> u64 {
        let deadline = lock(&self.inner).queue.deadline(slot);
        deadline.saturating_sub(self.now())
    }

    /// Frees a slot. True if its timer had not fired.
    pub(super) fn cancel(&self, slot: u32) -> bool {
        let mut inner = lock(&self.inner);
        let waker = inner.queue.remove(slot);
        let emptied = inner.queue.next_deadline().is_none();
        if emptied && let Some(driver) = &inner.driver {
            driver.unpark();
        }
        drop(inner);
        waker.is_some()
    }

    /// Wakes the coroutines whose deadlines have passed.
    #[inline]
    pub fn fire(&self) {
        if self.maybe_set.load(Relaxed) {
            self.fire_due();
        }
    }

    fn fire_due(&self) {
        let now = self.now();
        loop {
            let mut inner = lock(&self.inner);
            let Some((slot, waker)) = inner.queue.pop_due(now) else {
                let any = inner.queue.next_deadline().is_some();
                return self.maybe_set.store(any, Relaxed);
            };
            drop(inner);
            self.scheduler.emit(|| Event::TimerFired(self.number(slot)));
            waker.wake();
        }
    }

    pub fn next_deadline(&self) -> Option<Duration> {
        let deadline = lock(&self.inner).queue.next_deadline();
        deadline.map(Duration::from_nanos)
    }

    /// Fires timers on this thread until none is left, or it must stop.
    pub fn drive(&self, seat: &Arc<dyn Seat>, must_stop: impl Fn() -> bool) {
        loop {
            self.fire();
            let mut inner = lock(&self.inner);
            let Some(deadline) = inner.queue.next_deadline().filter(|_| !must_stop()) else {
                (inner.driven, inner.driver) = (false, None);
                return;
            };
            inner.driver = Some(seat.clone());
            drop(inner);
            seat.park(Some(Duration::from_nanos(deadline)));
        }
    }

    pub fn wake_driver(&self) {
        if let Some(driver) = &lock(&self.inner).driver {
            driver.unpark();
        }
    }

    /// A number that no other timer of the runtime has while this one is set.
    pub(super) fn number(&self, slot: u32) -> u64 {
        2 * u64::from(slot) + u64::from(self.find_driver.is_some())
    }

    fn now(&self) -> u64 {
        nanoseconds(self.scheduler.now())
    }
}

/// Saturates at 584 years.
pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}
