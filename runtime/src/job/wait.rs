//! What a suspended job waits for, which only diagnoses and traces ask.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{JobId, JobRef, Scheduler};

/// What a suspended job waits for. If it waits for several things, the one that it polled last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Wait {
    /// A future that is not one of ours.
    Waker,
    Turn,
    Timer,
    Job,
    Children,
    Promise,
    Message,
    Receiver,
    Permit,
    Mutex,
    /// A timer that a simulation will never reach.
    EndOfTime,
}

impl Wait {
    /// Each reason in words, at the index of its discriminant.
    const ALL: [(Self, &str); 11] = [
        (Self::Waker, "its waker to be called"),
        (Self::Turn, "its next turn"),
        (Self::Timer, "a timer"),
        (Self::Job, "another job"),
        (Self::Children, "its children"),
        (Self::Promise, "a promise"),
        (Self::Message, "a message"),
        (Self::Receiver, "a receiver to take its message"),
        (Self::Permit, "a permit"),
        (Self::Mutex, "a mutex"),
        (Self::EndOfTime, "a timer past the end of the virtual clock"),
    ];

    /// The reason with which `job` last suspended.
    pub fn of(job: &JobRef) -> Self {
        Self::ALL[usize::from(job.wait.load(Relaxed))].0
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}

/// Counts one wait of a job for a mutex, until it is dropped. A job may wait for other things too,
/// as in a `select!`, so its [`Wait`] does not tell.
pub(crate) struct LockWait(JobRef);

impl LockWait {
    pub fn of(job: &JobRef) -> Self {
        job.family().lock_waits += 1;
        Self(job.clone())
    }

    pub fn any_of(job: &JobRef) -> bool {
        job.with_family(|family| family.lock_waits > 0) == Some(true)
    }
}

impl Drop for LockWait {
    fn drop(&mut self) {
        self.0.family().lock_waits -= 1;
    }
}

/// Which job holds a lock. The lock shares this with the jobs that wait for it.
#[derive(Default)]
pub(crate) struct Holder {
    /// The id of that job's scheduler, or 0 if no job holds the lock.
    scheduler: AtomicU64,
    job: AtomicU64,
}

impl Holder {
    pub fn set(&self, job: &JobRef) {
        self.job.store(job.id.0, Relaxed);
        self.scheduler.store(job.scheduler().id, Relaxed);
    }

    pub fn clear(&self) {
        self.scheduler.store(0, Relaxed);
    }

    /// That of the lock which `waiter` is suspended for.
    pub fn of_awaited_lock(waiter: &JobRef) -> Option<Arc<Self>> {
        let last = || waiter.with_family(|family| family.awaited_lock.clone())?;
        (Wait::of(waiter) == Wait::Mutex).then(last)?
    }

    /// Who holds the lock, if that is a job of `scheduler`.
    pub fn job_of(&self, scheduler: &Scheduler) -> Option<JobId> {
        (self.scheduler.load(Relaxed) == scheduler.id).then(|| JobId(self.job.load(Relaxed)))
    }
}
