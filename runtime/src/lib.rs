//! See what an `async fn` becomes.
//!
//! This crate holds the frames that `#[suspend]` functions are made of, and a tiny runtime to drive
//! them. The two know nothing of each other: any `Future` runs here.
//!
//! | to | use |
//! | --- | --- |
//! | run a coroutine | [`block_on`], or [`simulate`] on a virtual clock |
//! | run several at once | [`spawn`], [`Job`], [`join_all`], [`yield_now`] |
//! | bound their lives and their failures | [`scope`], [`supervisor`], [`try_spawn`], [`timeout`] |
//! | wait | [`delay`], [`now`], [`block_for`] |
//! | use other threads | [`Dispatcher`], [`with_context`], [`spawn_thread`], [`ThreadPool`], [`promise`] |
//! | coordinate | [`channel`], [`Semaphore`], [`Mutex`] |
//! | carry a request id | [`with_value`], [`current_value`] |
//! | find a mistake | [`job_tree`], [`Runtime::watchdog`] |

mod context;
mod diagnosis;
mod frames;
pub mod inspect;
mod job;
#[doc(hidden)]
pub mod machine;
mod scheduler;
mod scope;
mod sync;
mod threads;
mod time;
mod trace;

pub use context::current_value;
pub use diagnosis::{JobTree, JobView, Stall, job_tree};
pub use frames::{Coroutine, NotYetAwaited};
pub use job::{
    Failure, Job, JobBuilder, JobError, JobId, JobState, join_all, spawn, spawn_local, try_spawn,
    yield_now,
};
pub use scheduler::{Runtime, block_on, simulate};
pub use scope::{TimedOut, scope, supervisor, timeout, with_context, with_value};
pub use sync::{
    Mutex, MutexGuard, Permit, Receiver, Semaphore, SendError, Sender, TrySendError, channel,
};
pub use threads::{
    Completer, Dispatcher, PoolClosed, Promise, RemoteError, ThreadPool, cores, promise,
    spawn_thread,
};
pub use time::{Delay, Simulation, block_for, delay, now};
pub use unawait_macro::suspend;

/// Locks one of the runtime's own mutexes. A panic never leaves their data half changed.
#[inline]
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The capacity to shrink to, for a big queue that is now mostly empty.
#[inline]
fn trimmed(len: usize, capacity: usize) -> Option<usize> {
    (capacity > 1024 && len < capacity / 4).then_some(2 * len)
}

#[inline]
fn trim<T>(items: &mut Vec<T>) {
    if let Some(capacity) = trimmed(items.len(), items.capacity()) {
        items.shrink_to(capacity);
    }
}
