//! Every thread but the one in `block_on`.

mod backlog;
mod crew;
mod dispatcher;
mod hire;
mod pool;
mod promise;
mod quota;
mod workers;

pub(crate) use crew::Crew;
pub use dispatcher::{Dispatcher, cores};
pub(crate) use hire::drive_timers;
pub use pool::{PoolClosed, ThreadPool};
pub use promise::{Completer, Promise, RemoteError, promise};

use crate::job::{JobBuilder, Values, current};
use crate::scope;

/// Runs `future` on another dispatcher, and resumes the caller on its own with the result.
///
/// The future is cancelled with the caller. Its panic goes on to the caller.
///
/// ```
/// use std::thread;
/// use unawait::{Dispatcher, block_on, with_context};
///
/// let there = block_on(with_context(&Dispatcher::blocking(), async { thread::current().id() }));
/// assert_ne!(there, thread::current().id());
/// ```
#[track_caller]
pub fn with_context<F>(
    dispatcher: &Dispatcher,
    future: F,
) -> impl Future<Output = F::Output> + use<F>
where
    F: Future + Send + 'static,
    F::Output: Send,
{
    let builder = JobBuilder::new().on(dispatcher).here();
    let body = async move {
        match builder.spawn(future).join_privately().await {
            Ok(output) => output,
            // Only the scope can cancel this job, and a failure of the job cancels the scope.
            Err(_) => std::future::pending().await,
        }
    };
    scope::transparent("with_context", Values::default(), body)
}

/// Runs `closure` on a new thread. Awaiting the promise suspends only the waiter.
///
/// A thread cannot be cancelled: `block_on` waits for it even if the promise is dropped. Its panic
/// arrives as a [`RemoteError`], or, if nobody takes that, fails `block_on` at its end.
///
/// ```
/// use unawait::{block_on, spawn_thread};
///
/// let sum = block_on(async { spawn_thread(|| (1..=100).sum::<u32>()).await });
/// assert_eq!(sum, Ok(5050));
/// ```
///
/// # Panics
/// Outside a job, or if the system refuses another thread.
#[track_caller]
pub fn spawn_thread<T, F>(closure: F) -> Promise<T>
where
    T: Send + 'static,
    F: FnOnce() -> T + Send + 'static,
{
    let job = current::job("spawn_thread");
    let (call, promise) = promise::remote_call(&job, std::panic::Location::caller(), closure);
    let crew = Crew::of_this_job();
    let errand = crew::Errand::begin(&crew);
    let started = crew.start("thread", move |_| {
        call();
        drop(errand);
    });
    if let Err(error) = started {
        panic!("`spawn_thread` could not start a thread: {error}");
    }
    promise
}
