//! A limit on how many coroutines do something at once.

use std::fmt;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::line::{Line, Ticket};
use crate::job::{Parked, Wait, current};
use crate::support::lock;

/// A fixed number of permits. Clones share them.
///
/// ```
/// use unawait::{Semaphore, block_on};
///
/// let semaphore = Semaphore::new(1);
/// let permit = block_on(semaphore.acquire());
/// assert!(semaphore.try_acquire().is_none());
/// drop(permit);
/// assert_eq!(semaphore.available(), 1);
/// ```
#[derive(Clone)]
pub struct Semaphore(Arc<Permits>);

/// One permit of a [`Semaphore`]. Dropping it hands it to the coroutine that has waited longest.
#[must_use = "the permit is given back as soon as it is dropped"]
#[derive(Debug)]
pub struct Permit(Semaphore);

impl Semaphore {
    /// A semaphore with `permits` permits.
    pub fn new(permits: usize) -> Self {
        Self(Arc::new(Permits::new(permits)))
    }

    /// Takes a permit, suspending until one is free.
    pub async fn acquire(&self) -> Permit {
        self.0.acquire(Wait::Permit, Parked::open).await;
        Permit(self.clone())
    }

    /// Takes a permit if one is free now.
    pub fn try_acquire(&self) -> Option<Permit> {
        self.0.try_acquire().then(|| Permit(self.clone()))
    }

    /// How many permits are free now.
    pub fn available(&self) -> usize {
        current::count_call();
        lock(&self.0.0).free
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.0.release();
    }
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Semaphore({} available)", self.available())
    }
}

/// The counting behind both the semaphore and the mutex.
pub(super) struct Permits(Mutex<State>);

/// A permit is free only while nobody waits. A waiter that is no longer in line has been given one.
struct State {
    free: usize,
    line: Line,
}

impl Permits {
    pub const fn new(free: usize) -> Self {
        let line = Line::new();
        Self(Mutex::new(State { free, line }))
    }

    pub fn try_acquire(&self) -> bool {
        current::count_call();
        lock(&self.0).take()
    }

    pub fn acquire(
        &self,
        wait: Wait,
        mut park: impl FnMut(&Waker) -> Parked,
    ) -> impl Future<Output = ()> {
        let mut ticket = scopeguard::guard(None, |ticket: Option<Ticket>| {
            let Some(ticket) = ticket else { return };
            // A waiter that is cancelled after it was given a permit passes it on.
            let waiter = lock(&self.0).line.leave(ticket);
            if waiter.is_none() {
                self.release();
            }
        });
        poll_fn(move |cx| {
            current::count_call();
            let mut state = lock(&self.0);
            match ticket.map(|ticket| state.line.find(ticket)) {
                Some(Some(waiter)) => waiter.parked = Some(park(cx.waker())),
                Some(None) => *ticket = None,
                None => *ticket = (!state.take()).then(|| state.line.join(park(cx.waker()))),
            }
            ticket.map_or(Poll::Ready(()), |_| current::suspend(wait))
        })
    }

    pub fn release(&self) {
        let mut state = lock(&self.0);
        let Some(next) = state.line.serve_first() else {
            return state.free += 1;
        };
        drop(state);
        next.parked.into_iter().for_each(Parked::wake);
    }
}

impl State {
    fn take(&mut self) -> bool {
        let any = self.free > 0;
        self.free -= usize::from(any);
        any
    }
}
