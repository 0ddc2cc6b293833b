//! A job's life: woken, queued, resumed, and at last finished.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Poll, Waker};

use super::tree::Family;
use super::{Event, Failure, JobRef, Scheduler, Wait, current};

impl JobRef {
    /// Asks for a turn, from any thread.
    pub fn wake(&self) {
        if self.state.wake() {
            self.clone().enqueue();
        }
    }

    /// Runs the job up to its next suspension point. If it was woken meanwhile it comes back, and
    /// the caller must put it in the same queue again.
    ///
    /// # Safety
    /// The caller is a thread of the job's dispatcher, and has just taken the job from its queue.
    #[inline(always)]
    pub(super) unsafe fn take_turn(self, scheduler: &Scheduler) -> Option<Self> {
        let mut flags = self.state.begin_turn();
        if flags.is_paused() && !flags.is_cancelled() {
            if self.skips_turn() {
                return self.state.end_turn().then_some(self);
            }
            // The pause may have ended just now, in our cancellation.
            flags = self.state.load();
        }
        let cancelled = flags.is_cancelled();
        // SAFETY: `begin_turn` gave us `RUNNING`, on a thread that the job may run on.
        let turn = unsafe { Turn::of(&self) };
        scheduler.emit(|| Event::Resumed(&turn));
        let step = current::enter(&self, || turn.step(cancelled));
        scheduler.emit(|| Event::Stepped(&self));

        let mut wait = current::take_wait();
        if step.is_ready() {
            if self.close() || self.release_open_scopes() {
                turn.finish();
                return None;
            }
            wait = Wait::Children;
        }
        self.wait.store(wait as u8, Relaxed);
        scheduler.emit(|| Event::Suspended(&self, wait));
        self.state.end_turn().then(|| {
            scheduler.emit(|| Event::Woken(&self));
            self
        })
    }

    /// Lends out a turn that no queue gave, if this thread can have one now.
    pub fn borrow_turn<R>(&self, look: impl FnOnce(&Turn<'_>) -> R) -> Option<R> {
        let on_main = self.surroundings().workers.is_none();
        // A job of the main thread need not be `Send`.
        if on_main && !self.scheduler().is_main_thread() {
            return None;
        }
        let flags = self.state.load();
        let in_our_queue = on_main && flags.is_scheduled() && !flags.is_running();
        let _claim = match in_our_queue {
            true => None,
            false if self.state.claim() => Some(scopeguard::guard(self.clone(), Self::let_go)),
            false => return None,
        };
        // SAFETY: we hold `RUNNING`, or only this thread's loop could take it, and that waits for us.
        Some(look(&unsafe { Turn::of(self) }))
    }

    /// Gives up `RUNNING`, and queues the job if it was woken while it was held.
    pub(super) fn let_go(self) {
        if self.state.end_turn() {
            self.enqueue();
        }
    }
}

/// The right to touch a job's future. It cannot leave its thread.
pub(crate) struct Turn<'job>(&'job JobRef, PhantomData<*const ()>);

impl<'job> Turn<'job> {
    /// # Safety
    /// The job is not done, its future may be used on this thread, and no other thread can touch
    /// that future while the result exists.
    #[inline]
    pub(super) unsafe fn of(job: &'job JobRef) -> Self {
        Self(job, PhantomData)
    }

    #[inline]
    pub fn job(&self) -> &'job JobRef {
        self.0
    }

    /// Polls the future for an observer, who sees to it that it stays pending.
    pub fn poll(&self) {
        // SAFETY: a turn owns the future.
        _ = unsafe { self.0.resume() };
    }

    /// Resumes the future, or drops it if the job is cancelled. `Ready` once it is gone.
    #[inline(always)]
    fn step(&self, cancelled: bool) -> Poll<()> {
        let job = self.0;
        if !cancelled {
            // SAFETY: a turn owns the future.
            let resume = || unsafe { job.resume() }.map_err(|e| Failure::returned(job, e));
            match catch_unwind(AssertUnwindSafe(resume)) {
                Ok(Poll::Pending) => return Poll::Pending,
                Ok(Poll::Ready(Ok(()))) => return Poll::Ready(()),
                Ok(Poll::Ready(Err(failure))) => job.fail(failure),
                Err(payload) => job.fail(Failure::panicked(job, payload)),
            }
        }
        self.abandon();
        Poll::Ready(())
    }

    /// Drops the future of a job that was cancelled or has failed.
    #[cold]
    fn abandon(&self) {
        let has_output_to_give = |family: &mut Family| family.closing && family.keeps_output;
        if self.0.with_family(has_output_to_give) != Some(true)
            && let Err(failure) = self.clear()
        {
            self.0.fail(failure);
        }
        // A first child, spawned while another thread was cancelling us, may have been missed.
        self.0.cancel_children();
    }

    fn clear(&self) -> Result<(), Failure> {
        // SAFETY: a turn owns the future, and the output too until a handle has been told of it.
        let cleared = catch_unwind(AssertUnwindSafe(|| unsafe { self.0.clear() }));
        cleared.map_err(|payload| Failure::panicked(self.0, payload))
    }

    /// Marks done a job that has neither future nor children, and tells its joiner and its parent.
    pub(super) fn finish(self) {
        let job = self.0;
        job.scheduler().emit(|| Event::Finished(job));
        let flags = job.state.complete();
        if !flags.has_handle()
            && let Err(failure) = self.clear()
            && let Some(parent) = job.guardian()
        {
            parent.fail(failure);
        }
        if flags.has_joiner()
            // SAFETY: a published joiner slot belongs to whoever completes the job.
            && let Some(joiner) = unsafe { job.replace_joiner(None) }
        {
            joiner.wake();
        }
        job.leave_parent();
    }
}

/// A waiting coroutine, as the runtime's own primitives keep it.
pub(crate) enum Parked {
    /// Only another job of the same runtime will wake it. If every job waits so, that is a deadlock.
    Inside(JobRef),
    /// Any thread may wake it.
    Open(Waker),
}

impl Parked {
    /// Parks a coroutine that waits for a job of `scheduler`.
    #[inline]
    pub fn inside(waker: &Waker, scheduler: &Scheduler) -> Self {
        match JobRef::of_waker(waker) {
            Some(job) if job.scheduler().id == scheduler.id => Self::Inside(job),
            _ => Self::open(waker),
        }
    }

    #[inline]
    pub fn open(waker: &Waker) -> Self {
        Self::Open(waker.clone())
    }

    pub fn wake(self) {
        match self {
            Self::Inside(job) if job.state.wake() => job.enqueue(),
            Self::Inside(_) => {}
            Self::Open(waker) => waker.wake(),
        }
    }
}
