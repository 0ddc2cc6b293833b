//! A value that another thread or a callback will give, once.

use std::error::Error;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Waker};
use std::{fmt, mem};

use super::crew::Crew;
use crate::job::{JobRef, Wait, current, panic_message};
use crate::support::lock;

/// Makes the two halves of a promise. This is how a callback becomes a suspending call:
///
/// ```
/// use unawait::{block_on, promise};
///
/// fn lookup_then(callback: impl FnOnce(u32) + Send + 'static) {
///     std::thread::spawn(move || callback(42));
/// }
///
/// let (completer, promise) = promise();
/// lookup_then(move |answer| completer.complete(answer));
/// assert_eq!(block_on(promise), Ok(42));
/// ```
pub fn promise<T>() -> (Completer<T>, Promise<T>) {
    halves(None)
}

/// The half of a [`promise`] that is awaited.
#[must_use = "await the promise for its result"]
pub struct Promise<T>(Arc<Shared<T>>);

/// The half of a [`promise`] that gives the value. Dropping it abandons the promise.
pub struct Completer<T>(Option<Arc<Shared<T>>>);

/// Why a [`Promise`] has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RemoteError {
    /// The closure panicked on its thread, with this message.
    Panicked(String),
    /// The [`Completer`] was dropped unused.
    Abandoned,
}

struct Shared<T> {
    stage: Mutex<Stage<T>>,
    /// For a closure of ours, whom to tell of a panic that nobody awaited, and where it was started.
    origin: Option<Origin>,
}

type Origin = (Weak<Crew>, &'static Location<'static>);

enum Stage<T> {
    Waiting(Option<Waker>),
    Settled(Result<T, RemoteError>),
    Taken,
}

fn halves<T>(origin: Option<Origin>) -> (Completer<T>, Promise<T>) {
    let stage = Mutex::new(Stage::Waiting(None));
    let shared = Arc::new(Shared { stage, origin });
    (Completer(Some(shared.clone())), Promise(shared))
}

/// Wraps `closure` to run on another thread with the context values of `job`, and keep a promise.
pub(super) fn remote_call<T, F: FnOnce() -> T>(
    job: &JobRef,
    location: &'static Location<'static>,
    closure: F,
) -> (impl FnOnce() + use<T, F>, Promise<T>) {
    let crew = Arc::downgrade(&Crew::of_this_job());
    let (mut completer, promise) = halves(Some((crew, location)));
    let values = job.surroundings().values.clone();
    let call = move || {
        let me = current::thread().expect("the thread belongs to a runtime");
        let me = current::Thread { values, ..me };
        let result = current::be(me, || catch_unwind(AssertUnwindSafe(closure)));
        completer.settle(result.map_err(|panic| RemoteError::Panicked(panic_message(&panic))));
    };
    (call, promise)
}

impl<T> Completer<T> {
    /// Gives the value and wakes the waiter, from any thread. If nobody waits, the value is dropped.
    pub fn complete(mut self, value: T) {
        self.settle(Ok(value));
    }

    fn settle(&mut self, result: Result<T, RemoteError>) {
        let Some(shared) = self.0.take() else { return };
        let before = mem::replace(&mut *lock(&shared.stage), Stage::Settled(result));
        if let Stage::Waiting(Some(waker)) = before {
            waker.wake();
        }
    }
}

impl<T> Drop for Completer<T> {
    fn drop(&mut self) {
        self.settle(Err(RemoteError::Abandoned));
    }
}

impl<T> Future for Promise<T> {
    type Output = Result<T, RemoteError>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        current::count_call();
        let mut stage = lock(&self.0.stage);
        match mem::replace(&mut *stage, Stage::Taken) {
            Stage::Settled(result) => Poll::Ready(result),
            Stage::Waiting(_) => {
                *stage = Stage::Waiting(Some(cx.waker().clone()));
                current::suspend(Wait::Promise)
            }
            Stage::Taken => panic!("a `Promise` gives its result once"),
        }
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        if let Stage::Waiting(waker) = &mut *lock(&self.0.stage) {
            *waker = None;
        }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        if let Stage::Settled(Err(RemoteError::Panicked(message))) = &*lock(&self.stage)
            && let Some((crew, location)) = &self.origin
            && let Some(crew) = crew.upgrade()
        {
            crew.report_unobserved(format!(
                "the closure sent to a thread at {location} panicked, and nobody awaited its \
                 promise: {message}"
            ));
        }
    }
}

impl<T> fmt::Debug for Promise<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settled = !matches!(*lock(&self.0.stage), Stage::Waiting(_));
        f.debug_struct("Promise")
            .field("settled", &settled)
            .finish()
    }
}

impl<T> fmt::Debug for Completer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Completer")
    }
}

impl fmt::Display for RemoteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panicked(message) => write!(f, "the other thread panicked: {message}"),
            Self::Abandoned => f.write_str("the promise was abandoned: its completer was dropped"),
        }
    }
}

impl Error for RemoteError {}
