//! The ways to start a job.

use std::borrow::Cow;
use std::error::Error;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use super::raw::{Birth, Fallible, Infallible, Verdict};
use super::state::State;
use super::tree::{Extra, Policy, Surroundings};
use super::{Event, Job, JobError, JobId, JobRef, Queue, Scheduler, Values, current};

/// Starts a job as a child of the current job or scope, on the same dispatcher.
///
/// The job goes to the back of the queue: on one thread, it runs once the caller suspends. If it
/// panics, its parent fails and its siblings are cancelled.
///
/// ```
/// let sum = unawait::block_on(async {
///     let job = unawait::spawn(async { 1 + 2 });
///     job.await.unwrap()
/// });
/// assert_eq!(sum, 3);
/// ```
///
/// # Panics
/// Outside a job.
#[track_caller]
pub fn spawn<F>(future: F) -> Job<F::Output>
where
    F: Future + Send + 'static,
    F::Output: Send,
{
    let birth = Birth::under(current::job("spawn"), Location::caller(), None);
    // SAFETY: the future and its output are `Send` and `'static`.
    unsafe { start::<F, Infallible>(future, birth) }
}

/// Like [`spawn`], for a future that is not `Send`. It stays on the thread of `block_on`.
///
/// # Panics
/// Outside a job, or in a job on another dispatcher.
#[track_caller]
pub fn spawn_local<F: Future + 'static>(future: F) -> Job<F::Output> {
    JobBuilder::new().spawn_local(future)
}

/// Like [`spawn`], for a fallible child: its `Err` is a [`Failure`](crate::Failure), which cancels
/// its siblings and goes up to the nearest [`scope`](crate::scope), as a panic does.
///
/// # Panics
/// Outside a job.
#[track_caller]
pub fn try_spawn<F, T, E>(future: F) -> Job<T>
where
    F: Future<Output = Result<T, E>> + Send + 'static,
    T: Send + 'static,
    E: Into<Box<dyn Error + Send + Sync>>,
{
    JobBuilder::new().try_spawn(future)
}

/// Starts a job with a name, a dispatcher or context values of its own.
///
/// ```
/// use unawait::{Dispatcher, JobBuilder, block_on};
///
/// block_on(async {
///     let job = JobBuilder::new().name("sum").on(&Dispatcher::pool(2)).spawn(async { 1 + 2 });
///     assert_eq!(job.name(), Some("sum"));
/// });
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "a builder starts nothing until one of its `spawn` methods is called"]
pub struct JobBuilder {
    name: Option<Cow<'static, str>>,
    dispatcher: Option<Arc<dyn Placement>>,
    values: Values,
    location: Option<&'static Location<'static>>,
}

/// What a builder needs to know of a dispatcher.
pub(crate) trait Placement: Debug + Send + Sync {
    /// Its queue in the calling thread's runtime. `None` is the main thread.
    fn queue(&self) -> Option<Arc<dyn Queue>>;
}

impl JobBuilder {
    /// A job with no name, which inherits everything from its parent.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the job, for diagnoses and dumps.
    pub fn name(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.name = Some(name.into());
        self
    }

    pub(crate) fn placed(mut self, dispatcher: impl Placement + 'static) -> Self {
        self.dispatcher = Some(Arc::new(dispatcher));
        self
    }

    /// Gives the job and its children a context value, in place of any of that type they inherit.
    pub fn value<V: Send + Sync + 'static>(mut self, value: V) -> Self {
        self.values = self.values.overridden_by(&Values::of(value));
        self
    }

    /// Starts the job, as [`spawn`] does.
    #[track_caller]
    pub fn spawn<F>(self, future: F) -> Job<F::Output>
    where
        F: Future + Send + 'static,
        F::Output: Send,
    {
        let birth = self.birth(current::job("spawn"));
        // SAFETY: the future and its output are `Send` and `'static`.
        unsafe { start::<F, Infallible>(future, birth) }
    }

    /// Starts the job, as [`try_spawn`] does.
    #[track_caller]
    pub fn try_spawn<F, T, E>(self, future: F) -> Job<T>
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
        T: Send + 'static,
        E: Into<Box<dyn Error + Send + Sync>>,
    {
        let birth = self.birth(current::job("try_spawn"));
        // SAFETY: the future and its output are `Send` and `'static`.
        unsafe { start::<F, Fallible>(future, birth) }
    }

    /// Starts the job, as [`spawn_local`] does.
    #[track_caller]
    pub fn spawn_local<F: Future + 'static>(self, future: F) -> Job<F::Output> {
        let parent = current::job("spawn_local");
        let birth = self.birth(parent.clone());
        let own = birth.extra.as_ref().map(|extra| &extra.surroundings);
        let around = own.unwrap_or(parent.surroundings());
        assert!(
            around.workers.is_none() && around.scheduler.is_main_thread(),
            "`spawn_local` at {}, in {}, would put a job that is not `Send` on a dispatcher that \
             moves jobs between threads. Use `spawn`, or call it on `Dispatcher::main()`",
            Location::caller(),
            parent.identity(),
        );
        // SAFETY: the future is `'static`, and its dispatcher is this thread.
        unsafe { start::<F, Infallible>(future, birth) }
    }

    /// Credits the job to the caller's line, wherever it is spawned.
    #[track_caller]
    pub(crate) fn here(mut self) -> Self {
        self.location = Some(Location::caller());
        self
    }

    #[track_caller]
    fn birth(self, parent: JobRef) -> Birth {
        let plain = self.name.is_none() && self.dispatcher.is_none() && self.values.is_empty();
        let location = self.location.unwrap_or(Location::caller());
        let extra = (!plain).then(|| self.into_extra(parent.surroundings()));
        Birth::under(parent, location, extra)
    }

    fn into_extra(self, inherited: &Surroundings) -> Box<Extra> {
        let mut around = inherited.clone();
        if let Some(dispatcher) = &self.dispatcher {
            around.workers = dispatcher.queue();
        }
        around.values = around.values.overridden_by(&self.values);
        let mut extra = Extra::new(around, Policy::Propagate);
        extra.name = self.name;
        extra
    }
}

/// Starts `future` as the root of a job tree, and runs `drive` with this thread as its main thread.
/// Gives the root's result, unless `drive` left it unfinished.
#[track_caller]
pub(crate) fn run_root<F: Future>(
    scheduler: &Arc<Scheduler>,
    future: F,
    drive: impl FnOnce(&JobRef),
) -> Option<Result<F::Output, JobError>> {
    let around = Surroundings {
        scheduler: scheduler.clone(),
        workers: None,
        values: Values::default(),
    };
    let mut extra = Extra::new(around, Policy::Catch);
    extra.name = Some("main".into());
    let birth = Birth {
        id: scheduler.next_id(),
        state: State::spawned(),
        parent: None,
        location: Location::caller(),
        extra: Some(extra),
    };
    // Only one call gets the first number, so no scheduler ever has a second main thread.
    assert!(birth.id == JobId(0), "a scheduler has one root");
    // SAFETY: a job without workers gets its turns only inside `be_main`, which is called once, on
    // this thread, and returns before the future's borrows end.
    let mut root = unsafe { start::<F, Infallible>(future, birth) };
    // No parent keeps the root. If it never ends it must leak, or a stray waker could be the one to
    // drop its future, on another thread and after its borrows have ended.
    let kept = scopeguard::guard(root.job.clone(), |root| {
        if !root.state.load().is_done() {
            std::mem::forget(root);
        }
    });
    scheduler.be_main(|| drive(&kept));
    root.take_result()
}

/// # Safety
/// As for [`JobRef::allocate`].
#[inline]
unsafe fn start<F: Future, V: Verdict<F::Output>>(future: F, birth: Birth) -> Job<V::Output> {
    // SAFETY: this function asks the same of its caller, and the job goes to its own dispatcher.
    let [job, child, queued] = unsafe { JobRef::allocate::<F, V, 3>(Some(future), birth) };
    Job {
        job: launch(job, child, queued),
        output: PhantomData,
    }
}

/// Gives a new job to its parent and to its dispatcher, one reference each.
fn launch(job: JobRef, child: JobRef, queued: JobRef) -> JobRef {
    match &job.parent {
        Some(parent) => parent.adopt(child),
        None => drop(child),
    }
    job.scheduler().emit(|| Event::Spawned(&job));
    queued.enqueue();
    job
}
