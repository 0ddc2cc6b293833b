//! What the exercises are given: pretend services, a journal of the calls to them, and the
//! runner of the checks. Every service takes virtual time only.
#![warn(missing_docs)]

pub mod bank;
pub mod callbacks;
pub mod check;
pub mod heavy;
pub mod journal;
pub mod shop;
pub mod socket;
pub mod web;

mod call;

use std::time::Duration;

pub use call::{Call, wait, work};

/// Short for [`Duration::from_secs`].
pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Locks a mutex whose data a panic cannot leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
