//! Drives a coroutine by hand.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use crate::frames::Coroutine;
use crate::frames::view::FrameView;
use crate::support::lock;

/// Resumes a coroutine once at a time, so that a test can look at it in between.
///
/// [`step`](Self::step) needs no runtime. A coroutine that does, because it calls
/// [`delay`](crate::delay) or [`spawn`](crate::spawn), is stepped inside
/// [`simulate`](crate::simulate), with [`woken`](Self::woken) awaited between the steps.
///
/// Dropping the stepper cancels the coroutine where it stands.
#[must_use = "a stepper runs nothing until `step` is called"]
pub struct Stepper<T, Source> {
    coroutine: Coroutine<T, Source>,
    signal: Arc<Signal>,
}

impl<T, Source> Stepper<T, Source> {
    /// Takes the coroutine over, and runs none of it.
    pub fn new(coroutine: Coroutine<T, Source>) -> Self {
        let signal = Arc::new(Signal(Mutex::new(Wakeup::Due)));
        Self { coroutine, signal }
    }

    /// Resumes the coroutine once, woken or not. It runs until it has to wait, or returns.
    ///
    /// # Panics
    /// If the coroutine panics, or has already ended.
    pub fn step(&mut self) -> Poll<T> {
        *lock(&self.signal.0) = Wakeup::Awaited(None);
        let waker = Waker::from(self.signal.clone());
        Pin::new(&mut self.coroutine).poll(&mut Context::from_waker(&waker))
    }

    /// Whether a scheduler would resume it now: it is new, or was woken since the last step began.
    pub fn is_woken(&self) -> bool {
        matches!(*lock(&self.signal.0), Wakeup::Due)
    }

    /// Waits until it [is woken](Self::is_woken), and does not resume it.
    pub fn woken(&mut self) -> impl Future<Output = ()> + Send {
        let signal = &self.signal;
        poll_fn(move |context| match &mut *lock(&signal.0) {
            Wakeup::Due => Poll::Ready(()),
            Wakeup::Awaited(waiter) => {
                *waiter = Some(context.waker().clone());
                Poll::Pending
            }
        })
    }

    /// See [`Coroutine::frames`].
    pub fn frames(&self) -> Vec<FrameView> {
        self.coroutine.frames()
    }

    /// See [`Coroutine::snapshot`].
    pub fn snapshot(&self) -> String {
        self.coroutine.snapshot()
    }

    /// See [`Coroutine::full_snapshot`].
    pub fn full_snapshot(&self) -> String {
        self.coroutine.full_snapshot()
    }
}

impl<T, Source> fmt::Debug for Stepper<T, Source> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Stepper")
            .field("is_woken", &self.is_woken())
            .finish_non_exhaustive()
    }
}

/// The waker that the coroutine is resumed with.
struct Signal(Mutex<Wakeup>);

enum Wakeup {
    Due,
    /// It has not come yet. Whoever awaits [`Stepper::woken`] is to hear of it.
    Awaited(Option<Waker>),
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        let before = std::mem::replace(&mut *lock(&self.0), Wakeup::Due);
        if let Wakeup::Awaited(Some(waiter)) = before {
            waiter.wake();
        }
    }
}
