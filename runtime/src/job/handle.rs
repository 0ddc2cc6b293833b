//! What a user holds of a job.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use super::{JobError, JobId, JobRef, Parked, Wait, current};

/// A handle to a running coroutine. Await it for the result.
///
/// Dropping the handle leaves the job running under its parent, which still waits for it and still
/// hears of its failure.
pub struct Job<T> {
    pub(super) job: JobRef,
    pub(super) output: PhantomData<T>,
}

// SAFETY: a shared handle gives no access to the output.
unsafe impl<T> Sync for Job<T> {}

impl<T> Unpin for Job<T> {}

impl<T> Job<T> {
    /// The job's number.
    pub fn id(&self) -> JobId {
        self.job.id
    }

    /// The name given by [`JobBuilder::name`](crate::JobBuilder::name).
    pub fn name(&self) -> Option<&str> {
        self.job.name()
    }

    /// What the job is doing now.
    pub fn state(&self) -> JobState {
        current::count_call();
        JobState::of(&self.job)
    }

    /// Cancels the job and its descendants. Each is dropped at its suspension point, in its next
    /// turn. Await the job to know that this has happened. A job that is done stays as it is.
    ///
    /// A step cannot be interrupted. If the job returns in the one that it is in, and has no child to
    /// cancel, awaiting it still gives the value.
    pub fn cancel(&self) {
        self.job.cancel();
    }

    /// Awaits a handle that the user's code never sees, and so cannot share with another thread.
    pub(crate) fn join_privately(mut self) -> impl Future<Output = Result<T, JobError>> {
        std::future::poll_fn(move |cx| {
            let polled = Pin::new(&mut self).poll(cx);
            self.job.handle_is_private.store(true, Relaxed);
            polled
        })
    }

    /// Leaves `cx` to be woken when the job is done. False if it already is.
    fn await_done(&mut self, cx: &Context<'_>) -> bool {
        if !self.job.state.lock_joiner() {
            return false;
        }
        let joiner = Parked::inside(cx.waker(), self.job.scheduler());
        // Safe code cannot lend a part of a suspended future to a thread. A handle elsewhere, as in
        // an `Arc<Mutex<Job>>`, may be cancelled by one while it is awaited.
        let is_private = matches!(&joiner, Parked::Inside(waiter) if waiter.contains(self));
        self.job.handle_is_private.store(is_private, Relaxed);
        // SAFETY: `lock_joiner` gave the slot to this handle.
        unsafe { self.job.replace_joiner(Some(joiner)) };
        let published = self.job.state.publish_joiner();
        if !published {
            // SAFETY: the slot was not published, so it is still this handle's.
            unsafe { self.job.replace_joiner(None) };
        }
        published
    }

    /// The result, if the job is done.
    #[inline]
    pub(super) fn take_result(&mut self) -> Option<Result<T, JobError>> {
        let flags = self.job.state.load();
        if !flags.is_done() {
            return None;
        }
        if let Some(failure) = self.job.failure() {
            return Some(Err(JobError::Failed(failure)));
        }
        let is_cut_short = || self.job.with_family(|family| family.is_cut_short) == Some(true);
        if flags.is_cancelled() && is_cut_short() {
            return Some(Err(JobError::Cancelled));
        }
        // SAFETY: the job is done, and its handle was made with its output type.
        let output = unsafe { self.job.take_output() };
        // A job that is cancelled in a step may return all the same, with a message in its hands.
        assert!(
            output.is_some() || flags.is_cancelled(),
            "a `Job` gives its result once"
        );
        Some(output.ok_or(JobError::Cancelled))
    }
}

impl<T> Future for Job<T> {
    type Output = Result<T, JobError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if !self.job.state.load().is_done() && self.await_done(cx) {
            return current::suspend(Wait::Job);
        }
        match self.take_result() {
            // A waiter that was cancelled along with the job is dropped here, and sees no error.
            Some(Err(_)) if current::is_cancelled() => current::suspend(Wait::Job),
            // One that is paused may yet go on, and then looks again.
            Some(Err(_))
                if current::with_job(|it| it.is_paused(Some(cx.waker()))) == Some(true) =>
            {
                current::suspend(Wait::Job)
            }
            Some(result) => Poll::Ready(result),
            None => Poll::Pending,
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if self.job.state.detach() {
            // SAFETY: `detach` took the slot back before the job was done.
            unsafe { self.job.replace_joiner(None) };
        } else {
            // SAFETY: the job is done, so the output is this handle's. If the output is not `Send`
            // neither is the handle, so this is the thread that made it.
            unsafe { self.job.clear() };
        }
    }
}

impl<T> fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("id", &self.id())
            .field("name", &self.name())
            .field("state", &self.state())
            .finish()
    }
}

/// Waits for all the jobs, and gives their results in order, or else the first error in that order.
///
/// The iterator is run at once, so one that spawns has started every job before the first wait.
pub fn join_all<T, I>(jobs: I) -> impl Future<Output = Result<Vec<T>, JobError>> + use<T, I>
where
    I: IntoIterator<Item = Job<T>>,
{
    let jobs: Vec<_> = jobs.into_iter().collect();
    async move {
        let mut outputs = Vec::with_capacity(jobs.len());
        let mut first_error = None;
        for job in jobs {
            match job.join_privately().await {
                Ok(output) => outputs.push(output),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(outputs), Err)
    }
}

/// Suspends, and goes to the back of the queue, so that every job that is ready gets a turn first.
pub fn yield_now() -> impl Future<Output = ()> + Send + Unpin {
    let mut yielded = false;
    std::future::poll_fn(move |cx| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        current::suspend(Wait::Turn)
    })
}

/// Where a job is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JobState {
    /// In its dispatcher's queue.
    Ready,
    /// On a thread now, for a step, or for the moment in which [`job_tree`](crate::job_tree) reads it.
    Running,
    /// At a suspension point, until something wakes it.
    Suspended,
    /// Its own body has ended, but not all its children.
    Completing,
    /// Cancelled or failed, but it or a descendant is yet to be dropped.
    Cancelling,
    /// Done, with a result.
    Completed,
    /// Done, after a cancellation.
    Cancelled,
    /// Done, by its own failure or a descendant's.
    Failed,
}

impl JobState {
    /// Whether the job and all its descendants have ended.
    pub fn is_done(self) -> bool {
        matches!(self, Self::Completed | Self::Cancelled | Self::Failed)
    }

    pub(crate) fn of(job: &JobRef) -> Self {
        let flags = job.state.load();
        let family = job.with_family(|family| (family.closing, !family.failures.is_empty()));
        let (closing, failed) = family.unwrap_or_default();
        match (flags.is_done(), flags.is_cancelled()) {
            (true, _) if failed => Self::Failed,
            (true, true) => Self::Cancelled,
            (true, false) => Self::Completed,
            (false, true) => Self::Cancelling,
            _ if job.is_paused(None) => Self::Cancelling,
            _ if closing => Self::Completing,
            _ if flags.is_running() => Self::Running,
            _ if flags.is_scheduled() => Self::Ready,
            _ => Self::Suspended,
        }
    }
}
