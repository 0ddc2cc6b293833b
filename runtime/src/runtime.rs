//! Starting a runtime and ending it: the one place that puts all the layers together.

use std::panic::{Location, resume_unwind};
use std::sync::Arc;
use std::time::Duration;

use crate::diagnosis::{Alarm, Idleness, Stall, Watchdog, endless};
use crate::job::{Event, JobError, JobId, JobRef, Scheduler, current, run_root};
use crate::main_loop::{self, Pause};
use crate::recycle;
use crate::simulation::{Clock, Simulation};
use crate::threads::{Crew, drive_timers};
use crate::time::Timers;
use crate::trace;

/// Runs `future` on this thread, and returns when it and everything that it started are done.
///
/// # Panics
/// If a failure reaches the root of the job tree, if the jobs deadlock, or if called from inside a
/// job. The jobs are cancelled and dropped first.
#[track_caller]
pub fn block_on<F: Future>(future: F) -> F::Output {
    Runtime::new().block_on(future)
}

/// Like [`block_on`], but in the default [`Simulation`]: waiting takes no real time, and every run
/// is the same.
///
/// ```
/// use std::time::Duration;
/// use unawait::{delay, now, simulate};
///
/// let time = simulate(async {
///     delay(Duration::from_secs(300)).await;
///     now()
/// });
/// assert_eq!(time, Duration::from_secs(300));
/// ```
#[track_caller]
pub fn simulate<F: Future>(future: F) -> F::Output {
    Runtime::simulated(Simulation::new()).block_on(future)
}

/// The settings for a [`block_on`].
#[derive(Clone, Debug, Default)]
#[must_use = "a runtime does nothing until `block_on` is called"]
pub struct Runtime {
    simulation: Option<Simulation>,
    alarm: Option<Alarm>,
}

impl Runtime {
    /// The real clock and freely running threads.
    pub fn new() -> Self {
        Self::default()
    }

    /// A virtual clock, and threads that take turns in an order that the seed decides.
    pub fn simulated(simulation: Simulation) -> Self {
        Self {
            simulation: Some(simulation),
            alarm: None,
        }
    }

    /// Calls `report` for each step of a job that holds its thread for more than `limit`, even if
    /// the step never ends. Jobs on [`Dispatcher::blocking`](crate::Dispatcher::blocking) may block.
    pub fn watchdog(
        mut self,
        limit: Duration,
        report: impl Fn(Stall) + Send + Sync + 'static,
    ) -> Self {
        self.alarm = Some(Alarm::new(limit, report));
        self
    }

    /// Runs `future` as [`block_on`] does. Each call is a runtime of its own.
    #[track_caller]
    pub fn block_on<F: Future>(&self, future: F) -> F::Output {
        if let Some(job) = current::with_job(|job| job.host().identity()) {
            panic!(
                "nested `block_on` at {}: {job} would hold its thread, and every job that needs \
                 that thread would wait. Write `.await` instead",
                Location::caller()
            );
        }
        // Declared first, so that it also frees what the root leaves.
        scopeguard::defer!(recycle::flush());
        let outer = Crew::of_this_thread();
        let clock = Clock::start(self.simulation, outer.as_ref().map(|crew| &crew.clock));
        let (seat, _leading) = clock.lead();
        let watchdog = self.alarm.clone().map(Watchdog::new);
        let observers = trace::observers().chain(watchdog.clone().map(|it| it as _));
        let scheduler = Scheduler::new(seat, observers.collect());
        let crew = Crew::new(&scheduler, clock, drive_timers);

        let mut stuck = None;
        let result = run_root(&scheduler, future, |root| {
            stuck = drive(&crew, watchdog.as_ref(), root).err();
        });

        let mut problems = Vec::from_iter(stuck);
        let unobserved = crew.take_unobserved();
        if let Some(Err(JobError::Failed(failure))) = &result {
            let alone = problems.is_empty() && unobserved.is_empty();
            if alone
                && failure.job() == JobId(0)
                && failure.suppressed().is_empty()
                && let Some(payload) = failure.take_payload()
            {
                resume_unwind(payload);
            }
            problems.push(failure.to_string());
        }
        problems.extend(unobserved);
        match result {
            Some(Ok(output)) if problems.is_empty() => output,
            _ => panic!("{}", problems.join("\n")),
        }
    }
}

/// Runs the jobs under `root` and joins the threads. If the jobs get stuck, drops them and says why.
fn drive(crew: &Arc<Crew>, watchdog: Option<&Arc<Watchdog>>, root: &JobRef) -> Result<(), String> {
    let scheduler = &crew.scheduler;
    let timers = Timers::new(scheduler, None);
    crew.include(&scheduler.main, &timers, || {
        let patrol = watchdog.and_then(|watchdog| watchdog.patrol(scheduler));
        scopeguard::defer!(crew.stop());
        let own_threads = 1 + usize::from(patrol.is_some());
        run(crew, &timers, root, own_threads).inspect_err(|diagnosis| {
            scheduler.emit(|| Event::Stuck(diagnosis));
            root.cancel();
            // This too gets stuck only if a scope was leaked.
            _ = run(crew, &timers, root, own_threads);
        })
    })
}

/// Runs the loop until `root` is done, or else says why it never will be.
fn run(crew: &Crew, timers: &Timers, root: &JobRef, own_threads: usize) -> Result<(), String> {
    let mut idleness = Idleness::new(own_threads);
    loop {
        match main_loop::run(&crew.scheduler, timers, root) {
            Pause::Done => return Ok(()),
            Pause::OutOfTurns => return Err(endless(crew, root)),
            Pause::Idle { gave_turns: true } => idleness = Idleness::new(own_threads),
            Pause::Idle { gave_turns: false } => {}
        }
        idleness.wait(crew, root)?;
    }
}
