//! Tasks of any executor, which any thread can list with their frames.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::pin::Pin;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use pin_project_lite::pin_project;

use super::listing::write_frames;
use super::notes::{Notes, Visit, strike_out};
use crate::frames::hook::{Hook, Observe};
use crate::frames::value::Values;
use crate::frames::view::FrameView;
use crate::support::{lock, only_borrows};

/// By their numbers, and so oldest first.
static TASKS: Mutex<BTreeMap<u64, Arc<Task>>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The number of the task that this thread is polling.
    static POLLED: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Wraps the future of a task, on any executor, so that [`dump`] and [`tasks`] list it until it ends
/// or is dropped.
///
/// Each time the task suspends, its own thread copies the frames of the `#[suspend]` functions in
/// it. So the future need not be `Send` or `'static`, and a dump neither waits for it nor polls it.
///
/// That runs none of your code, and takes none of your locks. It copies std's plain values: numbers,
/// text, paths and durations, and options, results, ranges, tuples, `Cell`s, pointers and the first
/// items of lists of those. Any other variable has only its type, unless you use [`watch_debug`].
///
/// ```
/// use unawait::inspect::{tasks, watch};
/// use unawait::{block_on, spawn, suspend, yield_now};
///
/// #[suspend]
/// async fn serve(client: u32) -> u32 {
///     yield_now().await;
///     client
/// }
///
/// block_on(async {
///     spawn(watch("first client", async { serve(7).await }));
///     yield_now().await;
///     let task = &tasks()[0];
///     assert_eq!(task.name(), "first client");
///     assert_eq!(task.frames()[0].variables()[0].value(), Some("7"));
/// });
/// ```
pub fn watch<F: Future>(name: impl Into<String>, future: F) -> impl Future<Output = F::Output> {
    let listed = Some(Listed::new(name.into(), Values::Plain));
    Watched { future, listed }
}

/// Like [`watch`], but calls `Debug` on every variable at each suspension.
///
/// The task pays for all that those calls do. A `Debug` that locks a mutex which the task holds
/// hangs it, and a long list is printed to its end, though only 200 characters are kept.
pub fn watch_debug<F: Future>(
    name: impl Into<String>,
    future: F,
) -> impl Future<Output = F::Output> {
    let listed = Some(Listed::new(name.into(), Values::Short));
    Watched { future, listed }
}

/// Prints each of [`tasks`] to the standard error.
pub fn dump() {
    let text = String::from_iter(tasks().iter().map(|task| format!("{task}\n")));
    // A dump must not stop the program when nobody reads it any more.
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// Every [watched](watch) task of the process, oldest first. Any thread may ask, at any time.
pub fn tasks() -> Vec<TaskView> {
    let tasks = Vec::from_iter(lock(&TASKS).values().cloned());
    let view = |task: Arc<Task>| {
        let Status { phase, since, .. } = *lock(&task.status);
        TaskView {
            name: task.name.clone(),
            phase,
            elapsed: since.elapsed(),
            frames: task.notes.frames(),
        }
    };
    tasks.into_iter().map(view).collect()
}

/// One of [`tasks`]. It prints as its name and its state, and a line for each frame.
#[derive(Clone, Debug)]
pub struct TaskView {
    name: String,
    phase: Phase,
    elapsed: Duration,
    frames: Vec<FrameView>,
}

impl TaskView {
    /// The name that [`watch`] was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a thread was polling it.
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    /// Its frames as they were when they last suspended, with values cut to 200 characters. Each is
    /// followed by those that it waits for: see [`FrameView::depth`].
    pub fn frames(&self) -> &[FrameView] {
        &self.frames
    }
}

impl fmt::Display for TaskView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.phase {
            Phase::Unstarted => "waiting for its first poll",
            Phase::Running => "running",
            Phase::Suspended => "suspended",
        };
        let Self { name, elapsed, .. } = self;
        write!(f, "task {name:?} has been {state} for {elapsed:.1?}")?;
        if self.is_running() && !self.frames.is_empty() {
            f.write_str(", and was last seen at")?;
        }
        write_frames(f, &self.frames, 0, usize::MAX)
    }
}

/// The number of the watched task that this thread is polling.
pub(crate) fn polled_task() -> Option<u64> {
    POLLED.get()
}

pub(crate) fn task_name(number: u64) -> Option<String> {
    Some(lock(&TASKS).get(&number)?.name.clone())
}

/// The frames of the watched tasks in each job of one runtime, by the job's number.
pub(crate) fn frames_by_job(runtime: u64) -> BTreeMap<u64, Vec<FrameView>> {
    let tasks = Vec::from_iter(lock(&TASKS).values().cloned());
    let mut frames = BTreeMap::<u64, Vec<FrameView>>::new();
    for task in tasks {
        let job = lock(&task.status).job;
        if let Some((_, job)) = job.filter(|job| job.0 == runtime) {
            frames.entry(job).or_default().extend(task.notes.frames());
        }
    }
    frames
}

struct Task {
    number: u64,
    name: String,
    status: Mutex<Status>,
    notes: Arc<Notes>,
}

struct Status {
    phase: Phase,
    since: Instant,
    /// The runtime and the job that last polled it, unless that was through another watched task.
    job: Option<(u64, u64)>,
}

impl Status {
    #[inline]
    fn now(phase: Phase, job: Option<(u64, u64)>) -> Self {
        let since = Instant::now();
        Self { phase, since, job }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Unstarted,
    Running,
    Suspended,
}

/// Keeps a task in [`TASKS`] until it is dropped.
struct Listed(Arc<Task>);

impl Listed {
    fn new(name: String, values: Values) -> Self {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);
        let task = Arc::new(Task {
            number: NEXT_NUMBER.fetch_add(1, Relaxed),
            name,
            status: Mutex::new(Status::now(Phase::Unstarted, None)),
            notes: Notes::new(values),
        });
        lock(&TASKS).insert(task.number, task.clone());
        Self(task)
    }

    /// A task may be polled inside another. To the notes of that, it is one chain, here.
    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&TASKS).remove(&self.0.number);
        strike_out(self.address());
    }
}

pin_project! {
    struct Watched<F> {
        #[pin]
        future: F,
        listed: Option<Listed>,
    }
}

impl<F: Future> Future for Watched<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let (address, this) = (&raw const *self, self.project());
        // It goes back only if the future suspends, so a panic takes the task off the list too.
        let Some(listed) = this.listed.take() else {
            return this.future.poll(cx);
        };
        let (task, waker) = (&listed.0, cx.waker());
        let visit = Visit::begin(listed.address(), waker);
        let job = Hook::running_job().filter(|_| visit.is_none());
        let _restore = scopeguard::guard(POLLED.replace(Some(task.number)), |it| {
            _ = POLLED.replace(it)
        });
        *lock(&task.status) = Status::now(Phase::Running, job);
        let polled = task.notes.take_during(waker, || this.future.poll(cx));
        if polled.is_pending() {
            *lock(&task.status) = Status::now(Phase::Suspended, job);
            if let Some(visit) = visit {
                visit.leaves_task(task.notes.frames());
            }
            *this.listed = Some(listed);
            if !std::mem::needs_drop::<F>() {
                only_borrows(address);
            }
        }
        polled
    }
}
