//! The job tree. Cancellation goes down it and failures go up, both in loops, so depth is no limit.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;

use super::{Event, Failure, Holder, JobRef, Parked, Queue, Scheduler, Values};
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
    /// Such a scope left one that had failed. If it is cancelled, that is why.
    pub is_cut_off: bool,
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

    /// Adopts a child that is queued or held. The child of a cancelled job is born cancelled.
    #[inline]
    pub(super) fn adopt(&self, child: JobRef) {
        let mut family = self.family();
        if self.state.load().is_cancelled() {
            child.state.cancel();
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
            let owner = family.owner.take();
            drop(family);
            owner.map_or_else(|| parent.wake(), Parked::wake);
        }
    }

    /// Cancels the job and all its descendants.
    pub fn cancel(&self) {
        cancel_all(vec![self.clone()]);
    }

    pub(super) fn cancel_children(&self) {
        cancel_all(self.children());
    }

    /// Marks a scope and its descendants cancelled, except for the scopes that are open directly in
    /// it. Gives the jobs that the caller must queue.
    pub(super) fn mark_cancelled_but_open_scopes(&self) -> Vec<JobRef> {
        if self.state.cancel().is_none() {
            return Vec::new();
        }
        self.scheduler().emit(|| Event::Cancelled(self));
        let mut children = self.children();
        children.retain(|child| !child.is_scope() || !child.family().is_open);
        mark_cancelled(children)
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
                (_, policy) => break (policy, family.owner.take()),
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

/// Marks whole subtrees before it queues any job, so that no job resumes to find a sibling gone.
fn cancel_all(jobs: Vec<JobRef>) {
    mark_cancelled(jobs).into_iter().for_each(JobRef::enqueue);
}

/// Marks these jobs and their descendants, and gives those that the caller must queue.
fn mark_cancelled(mut pending: Vec<JobRef>) -> Vec<JobRef> {
    let mut idle = Vec::new();
    pending.reverse();
    while let Some(job) = pending.pop() {
        let Some(must_queue) = job.state.cancel() else {
            continue;
        };
        job.scheduler().emit(|| Event::Cancelled(&job));
        pending.extend(job.children().into_iter().rev());
        if must_queue {
            idle.push(job);
        }
    }
    idle
}
