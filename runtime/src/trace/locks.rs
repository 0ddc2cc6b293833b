//! Who holds the mutexes that jobs have had to wait for.

use std::collections::HashMap;
use std::sync::Arc;

use super::record::Record;
use crate::job::{Holder, JobId, Scheduler};

/// The locks of one run, numbered in the order in which they first kept a job waiting.
#[derive(Default)]
pub(super) struct Locks {
    /// Each with the holder that the trace last gave it.
    known: Vec<(Arc<Holder>, Option<JobId>)>,
    /// By address.
    numbers: HashMap<usize, usize>,
}

impl Locks {
    pub fn number(&mut self, lock: Arc<Holder>) -> usize {
        let number = self.numbers.entry(Arc::as_ptr(&lock).addr());
        *number.or_insert_with(|| {
            self.known.push((lock, None));
            self.known.len() - 1
        })
    }

    /// The locks that have changed hands since this was last asked.
    pub fn changes(&mut self, scheduler: &Scheduler) -> Vec<Record> {
        let mut changes = Vec::new();
        for (number, (lock, shown)) in self.known.iter_mut().enumerate() {
            let holder = lock.job_of(scheduler);
            if std::mem::replace(shown, holder) != holder {
                changes.push(
                    Record::default()
                        .plain("lock", number)
                        .maybe("holder", holder),
                );
            }
        }
        changes
    }
}
