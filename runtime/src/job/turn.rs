//! A job's life: woken, queued, resumed, and at last finished.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Poll, Waker};

use super::state::Flags;
use super::{Event, Failure, JobRef, Scheduler, Wait, current};

thread_local! {
    /// A wake on this thread now brings the news that a job has ended.
    static IS_TELLING: Cell<bool> = const { Cell::new(false) };
}

impl JobRef {
    /// Asks for a turn, from any thread.
    pub fn wake(&self) {
        if self.state.wake(IS_TELLING.with(Cell::get)) {
            self.clone().enqueue();
        }
    }

    /// Wakes the coroutine that waits for this job or scope, with the news that it has ended.
    #[inline]
    pub(super) fn tell(&self, waiter: Parked) {
        let is_news = !(self.state.load().is_paused() && self.is_born_late());
        let job = match waiter {
            Parked::Inside(job) => Some(job),
            // Such a waker, as of a `FuturesUnordered`, wakes its job in turn, unless it has done so
            // since that job's last step. Then it does not say whose it is: mostly the parent's.
            Parked::Open(waker) => {
                IS_TELLING.with(|it| it.set(is_news));
                scopeguard::defer!(IS_TELLING.with(|it| it.set(false)));
                waker.wake();
                self.parent.as_ref().map(|parent| parent.host().clone())
            }
        };
        if let Some(job) = job.filter(|job| job.state.wake(is_news)) {
            job.enqueue();
        }
    }

    /// Runs the job up to its next suspension point. If it was woken meanwhile it comes back, and
    /// the caller must put it in the same queue again.
    ///
    /// # Safety
    /// The caller is a thread of the job's dispatcher, and has just taken the job from its queue.
    #[inline(always)]
    pub(super) unsafe fn take_turn(self, scheduler: &Scheduler) -> Option<Self> {
        let flags = self.state.begin_turn();
        // SAFETY: `begin_turn` gave us `RUNNING`, on a thread that the job may run on.
        unsafe {
            match flags.is_cancelled_or_paused() || scheduler.is_observed() {
                true => self.take_rare_turn(flags, scheduler),
                false => self.run(false, |_| {}),
            }
        }
    }

    /// All that most turns need not ask about stands here, behind one branch.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[cold]
    unsafe fn take_rare_turn(self, flags: Flags, scheduler: &Scheduler) -> Option<Self> {
        if flags.is_paused() && !flags.is_cancelled() && self.skips_turn(flags) {
            return self.end_turn().then_some(self);
        }
        // A pause may have ended just now, in our cancellation.
        let cancelled = self.state.load().is_cancelled();
        // SAFETY: this function asks the same of its caller.
        unsafe { self.run(cancelled, |event| scheduler.emit(|| event)) }
    }

    /// One step, and then the job's end or its suspension.
    ///
    /// # Safety
    /// The caller holds `RUNNING`, on a thread that the job may run on.
    #[inline(always)]
    unsafe fn run(self, cancelled: bool, emit: impl Fn(Event<'_>)) -> Option<Self> {
        // SAFETY: `RUNNING` keeps other threads from the future.
        let turn = unsafe { Turn::of(&self) };
        emit(Event::Resumed(&turn));
        // Left as a call, this closure would make a switch a tenth slower.
        let step = current::enter(
            &self,
            #[inline(always)]
            || turn.step(cancelled),
        );
        emit(Event::Stepped(&self));

        let mut wait = current::take_wait();
        if step.is_ready() {
            if self.close() || self.release_open_scopes() {
                turn.finish();
                return None;
            }
            self.family().has_result |= self.gives_value();
            wait = Wait::Children;
        }
        self.wait.store(wait as u8, Relaxed);
        emit(Event::Suspended(&self, wait));
        self.end_turn()
            .then_some(self)
            .inspect(|job| emit(Event::Woken(job)))
    }

    /// Gives up `RUNNING`. If true, the job was woken meanwhile and the caller must queue it.
    #[inline]
    fn end_turn(&self) -> bool {
        let flags = self.state.end_turn();
        if flags.is_paused() {
            self.wake_waiting();
        }
        flags.is_scheduled()
    }

    /// Lends out a turn that no queue gave, if this thread can have one now.
    pub fn borrow_turn<R>(&self, look: impl FnOnce(&Turn<'_>) -> R) -> Option<R> {
        let on_main = self.surroundings().workers.is_none();
        // A job of the main thread need not be `Send`. One whose body has ended has nothing to show.
        let has_ended = self.with_family(|family| family.closing) == Some(true);
        if on_main && !self.scheduler().is_main_thread() || has_ended {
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
        if self.end_turn() {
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
            let resume =
                || unsafe { job.resume() }.map_err(|e| Failure::returned(job.identity(), e));
            match catch_unwind(AssertUnwindSafe(resume)) {
                Ok(Poll::Pending) => return Poll::Pending,
                Ok(Poll::Ready(Ok(()))) => return Poll::Ready(()),
                Ok(Poll::Ready(Err(failure))) => job.fail(failure),
                Err(payload) => job.fail(Failure::panicked(job.identity(), payload)),
            }
        }
        self.abandon();
        Poll::Ready(())
    }

    /// Drops the future of a job that was cancelled or has failed.
    #[cold]
    fn abandon(&self) {
        let is_complete = self.0.with_family(|it| it.closing && !it.is_cut_short) == Some(true);
        if !is_complete && let Err(failure) = self.clear() {
            self.0.fail(failure);
        }
        // A first child, spawned while another thread was cancelling us, may have been missed.
        self.0.cancel_children();
    }

    fn clear(&self) -> Result<(), Failure> {
        // SAFETY: a turn owns the future, and the output too until a handle has been told of it.
        let cleared = catch_unwind(AssertUnwindSafe(|| unsafe { self.0.clear() }));
        cleared.map_err(|payload| Failure::panicked(self.0.identity(), payload))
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
            job.tell(joiner);
        }
        job.leave_parent();
        if flags.is_cancelled_or_paused() {
            job.with_family(|family| family.has_let_go = true);
            job.wake_waiting();
        }
    }
}

/// A waiting coroutine, as the runtime's own primitives keep it.
#[derive(Clone)]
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

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Inside(job), Self::Inside(other)) => job.id == other.id,
            (Self::Open(waker), Self::Open(other)) => waker.will_wake(other),
            _ => false,
        }
    }

    pub fn wake(self) {
        match self {
            Self::Inside(job) if job.state.wake(false) => job.enqueue(),
            Self::Inside(_) => {}
            Self::Open(waker) => waker.wake(),
        }
    }
}
