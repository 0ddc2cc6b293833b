//! A picture of the job tree at one moment.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::Location;

use crate::frames::value::Values;
use crate::inspect::{FrameView, frames_by_job, is_coroutine, peek, write_frames};
use crate::job::{Holder, Identity, JobId, JobRef, JobState, Turn, Wait, current};

/// Lists every job and scope of this runtime that is not done. Print it to see who waits for what,
/// and at which line.
///
/// It runs no job and none of your code, so it has the values that [`watch`](crate::inspect::watch)
/// has. A job's frames go on through a `timeout`, a `select!` or an `async` block where it is watched.
///
/// # Panics
/// Outside a job.
#[track_caller]
pub fn job_tree() -> JobTree {
    let job = current::job("job_tree");
    let ancestors = std::iter::successors(Some(&job), |job| job.parent.as_ref());
    let mut tree = JobTree::with(ancestors.last().unwrap_or(&job), Values::Plain);
    let mut watched = frames_by_job(job.scheduler().id);
    for view in &mut tree.0 {
        let (depth, noted) = (view.frames.len(), watched.remove(&view.id().0));
        view.frames.extend(
            noted
                .into_iter()
                .flatten()
                .map(|frame| frame.deeper_by(depth)),
        );
    }
    tree
}

/// The result of [`job_tree`]. It prints as an indented list.
#[derive(Clone, Debug)]
pub struct JobTree(Vec<JobView>);

/// One job or scope in a [`JobTree`].
#[derive(Clone, Debug)]
pub struct JobView {
    identity: Identity,
    depth: usize,
    state: JobState,
    wait: Wait,
    frames: Vec<FrameView>,
    /// The number and the name of the job that holds the mutex which it waits for.
    holder: Option<(JobId, Option<String>)>,
    /// It is suspended on a future that kept no waker.
    pub(super) lost: bool,
}

impl JobTree {
    /// Each parent before its children, and siblings oldest first.
    pub fn jobs(&self) -> &[JobView] {
        &self.0
    }

    /// The tree for a diagnosis. It has no values.
    pub(crate) fn of(root: &JobRef) -> Self {
        Self::with(root, Values::None)
    }

    fn with(root: &JobRef, values: Values) -> Self {
        let views = root
            .descend()
            .map(|(depth, job)| JobView::of(&job, depth, values));
        let mut views = Vec::from_iter(views);
        let named = |view: &JobView| Some((view.id(), view.identity.name.clone()?));
        let names = BTreeMap::from_iter(views.iter().filter_map(named));
        for (id, name) in views.iter_mut().filter_map(|view| view.holder.as_mut()) {
            *name = names.get(id).cloned();
        }
        Self(views)
    }
}

/// The job's chain, if its future is a coroutine. Any other future would run if it were polled.
pub(super) fn frames_of(turn: &Turn<'_>, values: Values) -> Vec<FrameView> {
    match is_coroutine(turn.job().future_type()) {
        true => peek(values, || turn.poll()),
        false => Vec::new(),
    }
}

impl JobView {
    fn of(job: &JobRef, depth: usize, values: Values) -> Self {
        let (state, wait) = (JobState::of(job), Wait::of(job));
        let lost = state == JobState::Suspended && wait == Wait::Waker && job.wakers() == 0;
        let frames = job.borrow_turn(|turn| frames_of(turn, values));
        let holder = Holder::of_awaited_lock(job).and_then(|it| it.job_of(job.scheduler()));
        Self {
            identity: job.identity(),
            depth,
            state,
            wait,
            frames: frames.unwrap_or_default(),
            holder: holder.map(|id| (id, None)),
            lost,
        }
    }

    /// The job's number.
    pub fn id(&self) -> JobId {
        self.identity.id
    }

    /// The job's name. For a scope, the function that opened it, such as `"timeout"`.
    pub fn name(&self) -> Option<&str> {
        self.identity.name.as_deref()
    }

    /// Whether it is a scope, whose body runs in the turns of the nearest job above it.
    pub fn is_scope(&self) -> bool {
        self.identity.is_scope
    }

    /// How many ancestors it has.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// What it was doing. A scope is `Running` until its body ends.
    pub fn state(&self) -> JobState {
        self.state
    }

    /// Its frames, with values cut to 200 characters. Each is followed by those that it waits for:
    /// see [`FrameView::depth`].
    ///
    /// They are the chain of a job that is the call of a `#[suspend]` function, and then those of each
    /// [watched](crate::inspect::watch) future in it. The chain is left out for a job that is running,
    /// for one in a pool's queue, and for a job of the main thread that is seen from another.
    pub fn frames(&self) -> &[FrameView] {
        &self.frames
    }

    /// Where it was spawned.
    pub fn location(&self) -> &'static Location<'static> {
        self.identity.location
    }
}

/// Deeper jobs are indented no further, so that the text grows only with their number.
const MAX_INDENT: usize = 32;
/// Of a longer chain, only the innermost frames are printed.
const MAX_FRAMES: usize = 16;

impl JobView {
    fn write_wait(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, " waits for {}", self.wait)?;
        match &self.holder {
            None => Ok(()),
            Some((id, _)) if *id == self.id() => f.write_str(", which it holds itself"),
            Some((id, None)) => write!(f, ", which job {id} holds"),
            Some((id, Some(name))) => write!(f, ", which job {id} {name:?} holds"),
        }
    }
}

impl fmt::Display for JobView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = 2 * self.depth.min(MAX_INDENT);
        write!(f, "{:indent$}{}", "", self.identity)?;
        match self.state {
            JobState::Suspended if self.lost => f.write_str(" is suspended, and no waker is left"),
            JobState::Suspended => self.write_wait(f),
            JobState::Completing => write!(f, " waits for {}", Wait::Children),
            JobState::Running if self.is_scope() => f.write_str(" is open"),
            state => write!(f, " is {}", format!("{state:?}").to_lowercase()),
        }?;
        write_frames(f, &self.frames, indent, MAX_FRAMES)
    }
}

impl fmt::Display for JobTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|job| writeln!(f, "{job}"))
    }
}
