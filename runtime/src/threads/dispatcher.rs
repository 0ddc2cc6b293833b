//! Dispatchers: which threads give a job its turns.

use std::sync::Arc;

use super::backlog::Task;
use super::crew::Crew;
use super::hire::{BLOCKING, Pool};
use super::workers::{Plan, Workers};
use crate::job::{JobBuilder, Placement, Queue, Queued};

/// Decides which threads run a job. Give one to [`with_context`](crate::with_context) or
/// [`JobBuilder::on`](crate::JobBuilder::on).
///
/// Clones are the same dispatcher. Its threads start when there is work for them, belong to the
/// runtime that had the work, and end with it. A pool's end sooner, once its last clone and the
/// handles of its jobs are gone.
#[derive(Clone, Debug)]
pub struct Dispatcher(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Main,
    Blocking,
    Pool(Arc<Pool>),
}

impl Dispatcher {
    /// The one thread that called `block_on`. Jobs run here unless told otherwise.
    pub fn main() -> Self {
        Self(Kind::Main)
    }

    /// A new pool of `workers` threads with one queue. Any of them may resume any of its jobs.
    ///
    /// # Panics
    /// If `workers` is 0.
    #[track_caller]
    pub fn pool(workers: usize) -> Self {
        Self(Kind::Pool(Arc::new(Pool::new("worker", workers))))
    }

    /// The dispatcher for blocking calls. It starts a thread whenever none is free, up to 64 or
    /// the number of [`cores`], whichever is more.
    pub fn blocking() -> Self {
        Self(Kind::Blocking)
    }
}

impl JobBuilder {
    /// Runs the job, and by default its children, on `dispatcher`.
    pub fn on(self, dispatcher: &Dispatcher) -> Self {
        self.placed(dispatcher.clone())
    }
}

impl Placement for Dispatcher {
    fn queue(&self) -> Option<Arc<dyn Queue>> {
        let workers = match &self.0 {
            Kind::Main => return None,
            Kind::Pool(pool) => pool.workers(&Crew::of_this_job()),
            Kind::Blocking => {
                let plan = Plan {
                    kind: "blocking",
                    limit: cores().max(64),
                    on_demand: true,
                };
                let crew = Crew::of_this_job();
                crew.team(BLOCKING, || Workers::new(plan, crew.clone(), None))
            }
        };
        Some(Arc::new(Assigned {
            workers,
            _dispatcher: self.clone(),
        }))
    }
}

/// A job's way to its workers. It keeps their pool from being dropped.
struct Assigned {
    workers: Arc<Workers>,
    _dispatcher: Dispatcher,
}

impl Queue for Assigned {
    fn push(&self, job: Queued) {
        self.workers.push(Task::Turn(job));
    }

    fn may_block(&self) -> bool {
        self.workers.plan.on_demand
    }
}

/// The machine's available parallelism, or that of the running [`Simulation`](crate::Simulation).
pub fn cores() -> usize {
    static REAL: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let simulated = Crew::of_this_thread().and_then(|crew| crew.clock.simulation());
    simulated.map_or_else(|| *REAL, |settings| settings.cores)
}
