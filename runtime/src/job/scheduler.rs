//! What all the jobs of one `block_on` share, and the queues in which they wait for their turns.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Event, Failure, JobId, JobRef, Observer};
use crate::seat::Seat;
use crate::support::{lock, trim, trimmed};

thread_local! {
    /// The id of the scheduler whose main thread this is, or 0.
    static MAIN_OF: Cell<u64> = const { Cell::new(0) };
    /// That scheduler's queue, which so needs no lock. [`Scheduler::be_main`] drops it: with a
    /// destructor of its own, each use would have to check that it is still there.
    static READY: RefCell<ManuallyDrop<VecDeque<JobRef>>> =
        const { RefCell::new(ManuallyDrop::new(VecDeque::new())) };
}

pub(crate) struct Scheduler {
    /// Unique in the process, and never 0.
    pub id: u64,
    /// The thread that called `block_on`.
    pub main: Arc<dyn Seat>,
    /// Jobs of the main thread that another thread woke.
    inbox: Mutex<Vec<JobRef>>,
    has_mail: AtomicBool,
    next_job: AtomicU64,
    observers: Vec<Arc<dyn Observer>>,
}

/// The queue of a dispatcher other than the main thread.
pub(crate) trait Queue: Send + Sync {
    fn push(&self, job: Queued);
    /// Whether its threads are there to be blocked.
    fn may_block(&self) -> bool;
}

/// A job that is owed a turn, and that may have it on any thread.
pub(crate) struct Queued(JobRef);

impl Queued {
    /// Gives the turn. A job that was woken meanwhile comes back, to be queued again.
    #[inline]
    pub fn take_turn(self, scheduler: &Scheduler) -> Option<Self> {
        // SAFETY: `enqueue` makes one `Queued` for each turn that is owed, and only of a job with
        // workers, which `spawn_local` and the root never have. So the future is `Send + 'static`.
        unsafe { self.0.take_turn(scheduler) }.map(Self)
    }

    /// Fails a job whose dispatcher has no thread, and has the main thread drop it.
    pub fn refuse(self, error: io::Error) {
        if !self.0.state.load().is_cancelled() {
            self.0
                .fail(Failure::returned(self.0.identity(), error.into()));
        }
        self.0.scheduler().post(self.0.clone());
    }
}

impl Scheduler {
    pub fn new(main: Arc<dyn Seat>, observers: Vec<Arc<dyn Observer>>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            main,
            inbox: Mutex::default(),
            has_mail: false.into(),
            next_job: 0.into(),
            observers,
        })
    }

    /// Runs `code` with this thread as the main thread.
    pub(super) fn be_main<R>(&self, code: impl FnOnce() -> R) -> R {
        let outer = (MAIN_OF.replace(self.id), with_ready(std::mem::take));
        // Jobs left in the queue by an unwind must never get a turn from a later `block_on`.
        let _restore = scopeguard::guard(outer, |(main_of, ready)| {
            MAIN_OF.set(main_of);
            drop(with_ready(|left| std::mem::replace(left, ready)));
        });
        code()
    }

    #[inline]
    pub fn is_main_thread(&self) -> bool {
        MAIN_OF.get() == self.id
    }

    /// Gives a turn to each job that is in this thread's queue now, up to `most`. Says how many.
    #[inline]
    pub fn give_turns(&self, most: usize, after_each: impl Fn()) -> usize {
        let turns = most.min(ready_len());
        for job in std::iter::from_fn(|| with_ready(VecDeque::pop_front)).take(turns) {
            // SAFETY: a job is in this queue only while it is owed a turn, and only on its own main
            // thread, inside the `block_on` that its future may borrow from.
            if let Some(woken) = unsafe { job.take_turn(self) } {
                push_ready(woken);
            }
            after_each();
        }
        turns
    }

    /// Moves the jobs that other threads woke into the main thread's queue.
    #[inline]
    pub fn collect_mail(&self) {
        if self.has_mail.load(Acquire) {
            assert!(self.is_main_thread());
            let mut inbox = lock(&self.inbox);
            self.has_mail.store(false, Relaxed);
            inbox.drain(..).for_each(push_ready);
            trim(&mut inbox);
        }
    }

    fn post(&self, job: JobRef) {
        let mut inbox = lock(&self.inbox);
        inbox.push(job);
        self.has_mail.store(true, Release);
        drop(inbox);
        self.main.unpark();
    }

    pub fn now(&self) -> Duration {
        self.main.now()
    }

    #[inline]
    pub(super) fn next_id(&self) -> JobId {
        JobId(self.next_job.fetch_add(1, Relaxed))
    }

    pub(super) fn upcoming_id(&self) -> JobId {
        JobId(self.next_job.load(Relaxed))
    }

    #[inline]
    pub(super) fn is_observed(&self) -> bool {
        !self.observers.is_empty()
    }

    /// The one place that every event passes, on the thread where it happens. While nothing
    /// observes it costs one branch.
    #[inline(always)]
    pub fn emit<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if self.is_observed() {
            self.tell(event());
        }
    }

    #[cold]
    fn tell(&self, event: Event<'_>) {
        for observer in &self.observers {
            observer.observe(self, &event);
        }
    }
}

impl JobRef {
    /// Puts the job at the back of its dispatcher's queue. [`State`](super::state::State) must have
    /// told the caller to.
    #[inline]
    pub(super) fn enqueue(self) {
        let around = self.surroundings();
        around.scheduler.emit(|| Event::Woken(&self));
        match around.workers.is_none() && around.scheduler.is_main_thread() {
            true => push_ready(self),
            false => self.send_to_dispatcher(),
        }
    }

    #[inline(never)]
    fn send_to_dispatcher(self) {
        let around = self.surroundings();
        match &around.workers {
            None => around.scheduler.post(self.clone()),
            Some(workers) => workers.push(Queued(self.clone())),
        }
    }
}

#[inline]
fn push_ready(job: JobRef) {
    with_ready(|ready| ready.push_back(job));
}

/// How many jobs are ready. Also gives back the memory of a queue that was once much longer.
#[inline]
fn ready_len() -> usize {
    with_ready(|ready| {
        if let Some(capacity) = trimmed(ready.len(), ready.capacity()) {
            ready.shrink_to(capacity);
        }
        ready.len()
    })
}

/// `LocalKey::with` is often left as a call, which costs more than a push or a pop.
#[inline]
fn with_ready<R>(change: impl FnOnce(&mut VecDeque<JobRef>) -> R) -> R {
    let changed = READY.try_with(|ready| change(&mut ready.borrow_mut()));
    changed.expect("the queue has no destructor")
}
