//! Catching a step that holds its thread too long.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::dump::frames_of;
use crate::frames::value::Values;
use crate::inspect::FrameView;
use crate::job::{Event, Failure, Identity, JobId, JobRef, Observer, Scheduler, Turn};
use crate::support::lock;

/// A step of a job that held its thread too long. See [`Runtime::watchdog`](crate::Runtime::watchdog).
#[derive(Clone, Debug)]
pub struct Stall {
    job: Identity,
    thread: std::thread::Thread,
    held: Duration,
    resumed_at: Option<FrameView>,
}

impl Stall {
    /// The job that was resumed.
    pub fn job(&self) -> JobId {
        self.job.id
    }

    /// How long it had held the thread when it was reported.
    pub fn held(&self) -> Duration {
        self.held
    }

    /// The frame in which the step began, if the job is the call of a `#[suspend]` function. The
    /// code at fault lies between its line and the next suspension.
    pub fn resumed_at(&self) -> Option<&FrameView> {
        self.resumed_at.as_ref()
    }
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (job, held, thread) = (&self.job, self.held, self.thread.name().unwrap_or("?"));
        write!(
            f,
            "{job} has held thread {thread:?} for {held:.1?} without suspending"
        )?;
        if let Some(frame) = &self.resumed_at {
            write!(f, ", since it resumed in {frame}")?;
        }
        f.write_str(
            ". Wait with `delay`, or move the work away with `with_context` or `spawn_thread`",
        )
    }
}

/// The user's settings for a watchdog.
#[derive(Clone)]
pub(crate) struct Alarm {
    limit: Duration,
    report: Arc<dyn Fn(Stall) + Send + Sync>,
}

impl Alarm {
    pub fn new(limit: Duration, report: impl Fn(Stall) + Send + Sync + 'static) -> Self {
        let report = Arc::new(report);
        Self { limit, report }
    }
}

impl fmt::Debug for Alarm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.limit.fmt(f)
    }
}

pub(crate) struct Watchdog {
    alarm: Alarm,
    /// The steps that are running and not yet reported, each with the time of its start.
    steps: Mutex<BTreeMap<JobId, (Duration, Stall)>>,
}

impl Watchdog {
    pub fn new(alarm: Alarm) -> Arc<Self> {
        let steps = Mutex::default();
        Arc::new(Self { alarm, steps })
    }

    /// Starts the thread that notices a step while it is still stuck. It runs until the result is
    /// dropped. A simulation needs none, as its steps end without real delay.
    pub fn patrol(self: &Arc<Self>, scheduler: &Arc<Scheduler>) -> Option<impl Sized + use<>> {
        if scheduler.main.is_simulated() {
            return None;
        }
        let (watchdog, scheduler) = (self.clone(), scheduler.clone());
        let (stop, stopped) = channel::<()>();
        let interval = (self.alarm.limit / 4).max(Duration::from_millis(1));
        let patrol = move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                watchdog.report_overdue(scheduler.now(), None);
            }
        };
        let thread = std::thread::Builder::new().name("watchdog".into());
        let thread = thread.spawn(patrol).expect("the watchdog needs a thread");
        Some(scopeguard::guard((stop, thread), |(stop, thread)| {
            drop(stop);
            if let (Err(panic), false) = (thread.join(), std::thread::panicking()) {
                std::panic::resume_unwind(panic);
            }
        }))
    }

    /// Starts to time the step that a job is about to take.
    fn begin_step(&self, turn: &Turn<'_>, now: Duration) {
        let stall = Stall {
            // A step that is stuck cannot be looked into, so look before it begins.
            resumed_at: frames_of(turn, Values::None).pop(),
            job: turn.job().identity(),
            thread: std::thread::current(),
            held: Duration::ZERO,
        };
        lock(&self.steps).insert(turn.job().id, (now, stall));
    }

    /// A panic in the user's report is a failure of the job.
    fn end_step(&self, job: &JobRef, now: Duration) {
        let report = || self.report_overdue(now, Some(job.id));
        if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(report)) {
            job.fail(Failure::panicked(job.identity(), panic));
        }
    }

    /// Reports the steps that are over the limit: all of them, or only that of one job.
    fn report_overdue(&self, now: Duration, only: Option<JobId>) {
        let mut overdue = Vec::new();
        lock(&self.steps).retain(|job, (start, stall)| {
            stall.held = now.saturating_sub(*start);
            let is_overdue = stall.held > self.alarm.limit && only.is_none_or(|id| id == *job);
            overdue.extend(is_overdue.then(|| stall.clone()));
            !is_overdue && only != Some(*job)
        });
        overdue.into_iter().for_each(&*self.alarm.report);
    }
}

impl Observer for Watchdog {
    fn observe(&self, scheduler: &Scheduler, event: &Event<'_>) {
        let may_block = |job: &JobRef| job.surroundings().workers.iter().any(|it| it.may_block());
        match event {
            Event::Resumed(turn) if !may_block(turn.job()) => {
                self.begin_step(turn, scheduler.now())
            }
            Event::Stepped(job) if !may_block(job) => self.end_step(job, scheduler.now()),
            _ => {}
        }
    }
}
