//! Which workers serve a pool in each runtime, and for how long.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::crew::{Crew, TIMER};
use super::workers::{Plan, Workers};
use crate::support::lock;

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
        let workers = crew.workers(self.id, self.plan);
        let mut hired = lock(&self.hired);
        if !hired
            .iter()
            .any(|known| known.as_ptr() == Arc::as_ptr(&workers))
        {
            hired.retain(|known| known.strong_count() > 0);
            hired.push(Arc::downgrade(&workers));
        }
        workers
    }

    pub fn retire(&self) {
        let hired = std::mem::take(&mut *lock(&self.hired));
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
