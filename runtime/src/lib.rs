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

mod diagnosis;
mod frames;
pub mod inspect;
mod job;
#[doc(hidden)]
pub mod machine;
mod main_loop;
mod observers;
mod recycle;
mod runtime;
mod scope;
mod seat;
mod simulation;
mod support;
mod sync;
mod threads;
mod time;
mod trace;

pub use diagnosis::{JobTree, JobView, Stall, job_tree};
pub use frames::{Coroutine, NotYetAwaited};
pub use job::{
    Failure, Job, JobBuilder, JobError, JobId, JobState, current_value, join_all, spawn,
    spawn_local, try_spawn, yield_now,
};
pub use runtime::{Runtime, block_on, simulate};
pub use scope::{TimedOut, scope, supervisor, timeout, with_value};
pub use simulation::Simulation;
pub use sync::{
    Mutex, MutexGuard, Permit, Receiver, Semaphore, SendError, Sender, TrySendError, channel,
};
pub use threads::{
    Completer, Dispatcher, PoolClosed, Promise, RemoteError, ThreadPool, cores, promise,
    spawn_thread, with_context,
};
pub use time::{Delay, block_for, delay, now};
#[doc(hidden)]
pub use trace::traced_task;
#[cfg(not(feature = "trace"))]
pub use unawait_macro::suspend;
#[doc(hidden)]
pub use unawait_macro::traced_block;
#[cfg(feature = "trace")]
pub use unawait_macro::traced_suspend as suspend;

// The scheduler and the machines know nothing of each other, so this stands here.
impl<T: ?Sized> machine::PureDeref for MutexGuard<'_, T> {}
