//! The job tree. Cancellation goes down it and failures go up, both in loops, so depth is no limit.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;

use super::{Event, Failure, Holder, Identity, JobId, JobRef, Parked, Queue, Scheduler, Values};
use crate::support::{lock, trim};

/// The part of a job that exists only if it has children, a failure or settings of its own.
pub(crate) struct Extra {
    pub name: Option<Cow<'static, str>>,
    /// A scope has no future: its body runs in the turns of the job that opened it.
    pub is_scope: bool,
    pub surroundings: Surroundings,
    pub family: Mutex<Family>,
}

/// What a job inherits from its parent.
#[derive(Clone)]
pub(crate) struct Surroundings {
    pub scheduler: Arc<Scheduler>,
    /// The dispatcher. `None` is the thread that called `block_on`.
    pub workers: Option<Arc<dyn Queue>>,
    pub values: Values,
}

#[derive(Default)]
pub(crate) struct Family {
    /// The children that are not done. Each knows its index here.
    pub children: Vec<JobRef>,
    /// The body has ended, so the last child to leave must wake the parent.
    pub closing: bool,
    pub policy: Policy,
    pub failures: Vec<Failure>,
    /// For a scope, the coroutine that opened it.
    pub owner: Option<Parked>,
    /// A scope whose future has neither ended nor been dropped.
    pub(super) is_open: bool,
    /// For a scope that outlived the one it was opened in, the job that has it as a child now.
    pub(super) guardian: Option<JobRef>,
    /// For a `timeout` whose limit has run out, the number of the first job that was born after that.
    pub(super) first_late: Option<JobId>,
    /// The job's step has begun after the limit of a `timeout` around it.
    pub(super) is_excused: bool,
    /// The body is gone, and so are the scopes that outlived it.
    pub(super) has_let_go: bool,
    /// Descendants that have skipped a turn because of this job, and `timeout`s that wait for it.
    pub(super) waiting: Vec<Parked>,
    /// The body has returned a value, or the last child has left, and the owner is yet to be told.
    pub has_result: bool,
    /// A scope has told its owner so, and no late `timeout` has seen that yet.
    pub(super) has_told: bool,
    /// A scope whose output says that all its jobs have ended, so that a `timeout` may not hurry them.
    pub waits_for_all: bool,
    /// The job's cancellation has reached a child, so what the job returns is not the whole of its work.
    pub is_cut_short: bool,
    /// How many [`LockWait`](super::LockWait)s the job has.
    pub(super) lock_waits: u32,
    /// Where the last failure that passed this job was kept, so that the next need not walk there.
    keeper: Option<JobRef>,
    /// Who awaits the handle, if that is no job of this runtime.
    pub(super) joiner: Option<Waker>,
    /// The lock that the job last had to wait for.
    pub awaited_lock: Option<Arc<Holder>>,
}

impl Family {
    #[inline]
    pub(super) fn add(&mut self, child: JobRef) {
        child.index.store(self.children.len() as u32, Relaxed);
        self.children.push(child);
    }

    pub(super) fn wake_later(&mut self, waiter: Parked) {
        if self
            .waiting
            .last()
            .is_none_or(|last| !last.is_same(&waiter))
        {
            self.waiting.push(waiter);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, child: &JobRef) -> JobRef {
        let index = child.index.load(Relaxed);
        let removed = self.children.swap_remove(index as usize);
        if let Some(moved) = self.children.get(index as usize) {
            moved.index.store(index, Relaxed);
        }
        trim(&mut self.children);
        removed
    }
}

/// What a job does with a failure, its own or a child's.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Policy {
    /// Is cancelled, and passes the failure to its parent.
    #[default]
    Propagate,
    /// Is cancelled, and keeps the failure for its owner.
    Catch,
    /// Carries on, and keeps the failure for its owner.
    Supervise,
}

impl Extra {
    pub fn new(surroundings: Surroundings, policy: Policy) -> Box<Self> {
        Box::new(Self {
            name: None,
            is_scope: false,
            surroundings,
            family: Mutex::new(Family {
                policy,
                ..Family::default()
            }),
        })
    }
}

impl JobRef {
    #[inline]
    pub fn surroundings(&self) -> &Surroundings {
        let extra = self.extra.get();
        let extra = extra.or_else(|| self.parent.as_ref()?.extra.get());
        &extra.expect("a root or a parent has extras").surroundings
    }

    #[inline]
    pub fn scheduler(&self) -> &Arc<Scheduler> {
        &self.surroundings().scheduler
    }

    pub fn name(&self) -> Option<&str> {
        self.extra.get()?.name.as_deref()
    }

    #[cold]
    pub fn identity(&self) -> Identity {
        Identity {
            id: self.id,
            name: self.name().map(str::to_owned),
            is_scope: self.is_scope(),
            location: self.location,
            future_type: self.future_type(),
        }
    }

    pub fn is_scope(&self) -> bool {
        self.extra.get().is_some_and(|extra| extra.is_scope)
    }

    /// The job in whose turns the code of this job or scope runs.
    pub fn host(&self) -> &JobRef {
        let mut job = self;
        while let (true, Some(parent)) = (job.is_scope(), &job.parent) {
            job = parent;
        }
        job
    }

    /// The job that has this one as a child now. That is its parent, unless it is a scope that moved.
    pub(super) fn guardian(&self) -> Option<JobRef> {
        let moved = self.with_family(|family| family.guardian.clone());
        moved.flatten().or_else(|| self.parent.clone())
    }

    /// Locks the family, making one if need be.
    #[inline]
    pub fn family(&self) -> MutexGuard<'_, Family> {
        lock(&self.extra.get().unwrap_or_else(|| self.add_extra()).family)
    }

    #[cold]
    fn add_extra(&self) -> &Extra {
        let make = || Extra::new(self.surroundings().clone(), Policy::Propagate);
        self.extra.get_or_init(make)
    }

    /// Looks at the family, if there is one.
    #[inline]
    pub fn with_family<R>(&self, look: impl FnOnce(&mut Family) -> R) -> Option<R> {
        self.extra.get().map(|extra| look(&mut lock(&extra.family)))
    }

    /// The job's first failure, with any others as suppressed ones.
    #[inline]
    pub fn failure(&self) -> Option<Failure> {
        Failure::first_of(self.with_family(|family| family.failures.clone())?)
    }

    /// The children that are not done, oldest first.
    pub fn children(&self) -> Vec<JobRef> {
        let children = self.with_family(|family| family.children.clone());
        let mut children = children.unwrap_or_default();
        children.sort_unstable_by_key(|child| child.id);
        children
    }

    /// This job and every job under it, with its depth. Each parent comes before its children, which
    /// are listed only once it has been seen.
    pub fn descend(&self) -> impl Iterator<Item = (usize, JobRef)> + use<> {
        let (mut pending, mut seen) = (vec![(0, self.clone())], None::<(usize, JobRef)>);
        std::iter::from_fn(move || {
            if let Some((depth, job)) = &seen {
                pending.extend(
                    job.children()
                        .into_iter()
                        .rev()
                        .map(|child| (depth + 1, child)),
                );
            }
            seen = pending.pop();
            seen.clone()
        })
    }

    /// Adopts a child that is queued or held. A cancellation or a pause reaches it at its birth.
    #[inline]
    pub(super) fn adopt(&self, child: JobRef) {
        let mut family = self.family();
        let flags = self.state.load();
        if flags.is_cancelled() && !child.is_scope() {
            family.is_cut_short = true;
            child.state.cancel();
        } else if flags.is_cancelled_or_paused() {
            child.state.pause();
        }
        family.add(child);
    }

    /// Notes that the body has ended. True if there is no child to wait for.
    #[inline]
    pub fn close(&self) -> bool {
        let close = |family: &mut Family| {
            family.closing = true;
            family.children.is_empty()
        };
        self.with_family(close).unwrap_or(true)
    }

    pub(super) fn leave_parent(&self) {
        let moved = self.is_scope().then(|| self.guardian()).flatten();
        let Some(parent) = moved.as_ref().or(self.parent.as_ref()) else {
            return;
        };
        let mut family = parent.family();
        family.remove(self);
        if family.closing && family.children.is_empty() {
            family.has_result = true;
            let owner = family.owner.take();
            drop(family);
            match owner {
                Some(owner) => parent.tell(owner),
                None => parent.wake(),
            }
            if parent.is_scope() {
                let mut family = parent.family();
                (family.has_result, family.has_told) = (false, true);
                drop(family);
                parent.wake_waiting();
            }
        }
    }

    /// Cancels the job and all its descendants. Those in an open scope are only paused.
    pub fn cancel(&self) {
        self.mark_cancelled().into_iter().for_each(JobRef::enqueue);
    }

    pub(super) fn cancel_children(&self) {
        let mut idle = Vec::new();
        mark_all(self.children_to_cancel(), &mut idle);
        idle.into_iter().for_each(JobRef::enqueue);
    }

    /// Gives the jobs that the caller must queue. The whole subtree is marked before any job is
    /// queued, so that none resumes to find a sibling gone.
    pub(super) fn mark_cancelled(&self) -> Vec<JobRef> {
        let mut idle = Vec::new();
        mark_all(self.mark(&mut idle), &mut idle);
        idle
    }

    /// Marks only this job. Gives its children, unless it was marked before.
    fn mark(&self, idle: &mut Vec<JobRef>) -> Vec<JobRef> {
        let Some(must_queue) = self.state.cancel() else {
            return Vec::new();
        };
        self.scheduler().emit(|| Event::Cancelled(self));
        idle.extend(must_queue.then(|| self.clone()));
        self.children_to_cancel()
    }

    fn children_to_cancel(&self) -> Vec<JobRef> {
        let children = self.children();
        // One that is done, and may have been awaited, is still here until its thread has left.
        let has_work = |child: &JobRef| !child.is_scope() && !child.state.load().is_done();
        if children.iter().any(has_work) {
            self.family().is_cut_short = true;
        }
        children
    }

    /// Fails this job and its ancestors, up to the first that keeps the failure.
    pub fn fail(&self, failure: Failure) {
        let mut passed = Vec::new();
        let mut job = self.clone();
        let (policy, owner) = loop {
            let mut family = job.family();
            // Whoever keeps failures keeps them all. The jobs on the way need one, for their handles.
            if family.policy != Policy::Propagate || family.failures.is_empty() {
                family.failures.push(failure.clone());
            }
            let above = family.keeper.as_ref().or(family.guardian.as_ref());
            let next = match (above.or(job.parent.as_ref()), family.policy) {
                (Some(next), Policy::Propagate) => next.clone(),
                (_, policy) => break (policy, family.owner.clone()),
            };
            drop(family);
            passed.push(std::mem::replace(&mut job, next));
        };
        self.scheduler().emit(|| Event::Failed(self, &failure));
        let highest_cancelled = match policy {
            Policy::Supervise => passed.last(),
            Policy::Propagate | Policy::Catch => Some(&job),
        };
        if let Some(job) = highest_cancelled {
            job.cancel();
            // That walk does not pass a job that another thread is still cancelling.
            self.cancel();
        }
        for below in passed {
            below.family().keeper = Some(job.clone());
        }
        if let Some(owner) = owner {
            owner.wake();
        }
    }
}

/// Marks these children of a cancelled job, and their descendants.
fn mark_all(mut pending: Vec<JobRef>, idle: &mut Vec<JobRef>) {
    pending.reverse();
    while let Some(job) = pending.pop() {
        match job.is_open_scope() {
            true => job.pause(),
            false => pending.extend(job.mark(idle).into_iter().rev()),
        }
    }
}
