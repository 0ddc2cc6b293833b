//! Jobs: coroutines that run by themselves, each under a parent.
//!
//! All the scheduler's `unsafe` is here, because a job is one allocation whose future may not be
//! `Send`. The layers above reach a job only through safe calls, and those that it has to call
//! stand behind the traits [`Queue`], [`Placement`] and [`Observer`].

mod context;
pub(crate) mod current;
mod event;
mod failure;
mod handle;
mod identity;
mod late;
mod open_scope;
mod paused;
mod raw;
mod scheduler;
mod spawn;
mod state;
mod tree;
mod turn;
mod wait;

pub(crate) use context::Values;
pub use current::current_value;
pub(crate) use event::{Event, Observer};
pub(crate) use failure::panic_message;
pub use failure::{Failure, JobError};
pub use handle::{Job, JobState, join_all, yield_now};
pub(crate) use identity::Identity;
pub use identity::JobId;
pub(crate) use open_scope::OpenScope;
pub(crate) use raw::JobRef;
pub(crate) use scheduler::{Queue, Queued, Scheduler};
pub use spawn::{JobBuilder, spawn, spawn_local, try_spawn};
pub(crate) use spawn::{Placement, run_root};
pub(crate) use tree::Policy;
pub(crate) use turn::{Parked, Turn};
pub(crate) use wait::{Holder, LockWait, Wait};
