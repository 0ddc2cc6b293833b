//! Keeps a pool within its size when several runtimes use it.
//!
//! Each runtime starts workers of its own, since no thread outlives its `block_on`. So the workers of
//! one pool share as many permits as it has places, and each needs one to work.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Wake, Waker};

use crate::seat::Seat;
use crate::sync::{Permit, Semaphore};

pub(super) struct Quota {
    permits: Semaphore,
    waiting: AtomicUsize,
}

impl Quota {
    pub fn new(workers: usize) -> Arc<Self> {
        let (permits, waiting) = (Semaphore::new(workers), AtomicUsize::new(0));
        Arc::new(Self { permits, waiting })
    }

    /// Sees that the calling worker holds a permit. One that it had goes first to any who wait.
    #[inline]
    pub fn renew(&self, held: &mut Option<Permit>, seat: &Arc<dyn Seat>) {
        if held.is_none() || self.waiting.load(Relaxed) > 0 {
            *held = None;
            *held = Some(
                self.permits
                    .try_acquire()
                    .unwrap_or_else(|| self.wait(seat)),
            );
        }
    }

    fn wait(&self, seat: &Arc<dyn Seat>) -> Permit {
        self.waiting.fetch_add(1, Relaxed);
        scopeguard::defer!(self.waiting.fetch_sub(1, Relaxed););
        let waker = Waker::from(Arc::new(Unpark(seat.clone())));
        let mut permit = pin!(self.permits.acquire());
        loop {
            match permit.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(permit) => return permit,
                Poll::Pending => _ = seat.park(None),
            }
        }
    }
}

struct Unpark(Arc<dyn Seat>);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
