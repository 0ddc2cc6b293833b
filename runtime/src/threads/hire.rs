//! Which workers serve a pool in each runtime, and for how long.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::backlog::Task;
use super::crew::{Crew, Team};
use super::quota::Quota;
use super::workers::{Plan, Workers};
use crate::job::current;
use crate::support::lock;

/// The ids of the two sets of workers that each runtime has for itself. Those of pools follow.
pub(super) const BLOCKING: u64 = 0;
const TIMER: u64 = 1;

/// What the clones of one dispatcher or thread pool share. Its workers retire when it is dropped.
#[derive(Debug)]
pub(super) struct Pool {
    id: u64,
    pub plan: Plan,
    /// One set for each runtime that uses the pool.
    hired: Mutex<Vec<Weak<Workers>>>,
}

impl Pool {
    #[track_caller]
    pub fn new(kind: &'static str, limit: usize) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(TIMER + 1);
        assert!(limit > 0, "a pool needs at least one worker");
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            plan: Plan {
                kind,
                limit,
                on_demand: false,
            },
            hired: Mutex::default(),
        }
    }

    /// The pool's workers in the runtime of `crew`.
    pub fn workers(&self, crew: &Arc<Crew>) -> Arc<Workers> {
        crew.team(self.id, || {
            let mut hired = lock(&self.hired);
            // A simulation is a world of its own, which no other may hold up.
            let mut others = hired.iter().flat_map(Weak::upgrade);
            let shared = others.find(|other| other.crew.clock.is_in_world_of(&crew.clock));
            let quota = shared.and_then(|other| other.quota.clone());
            let quota = quota.unwrap_or_else(|| Quota::new(self.plan.limit));
            let workers = Workers::new(self.plan, crew.clone(), Some(quota));
            hired.retain(|known| known.strong_count() > 0);
            hired.push(Arc::downgrade(&workers));
            workers
        })
    }

    pub fn retire(&self) {
        let hired = lock(&self.hired).clone();
        hired
            .iter()
            .flat_map(Weak::upgrade)
            .for_each(|workers| workers.retire());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.retire();
    }
}

/// Has a thread fire the crew's timers until none is left.
pub(crate) fn drive_timers(crew: Arc<Crew>) {
    let plan = Plan {
        kind: "timer",
        limit: 1,
        on_demand: true,
    };
    let workers = crew.team(TIMER, || Workers::new(plan, crew.clone(), None));
    workers.push(Task::Call(Box::new(move || {
        let me = current::thread().expect("a worker belongs to a runtime");
        crew.timers.drive(&me.seat, || crew.is_stopping());
    })));
}
