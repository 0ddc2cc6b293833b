//! Another executor tells nothing of its tasks, so the trace has to find out which chains share one,
//! unless the command has wrapped the task in `traced_task`.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::task::Waker;

use crate::inspect::polled_task;

/// The task that a chain belongs to.
pub(super) struct Task {
    pub number: u64,
    /// Keeps the task known by its waker.
    _alive: Option<Arc<()>>,
}

impl Task {
    pub fn numbered(number: u64) -> Self {
        Self {
            number,
            _alive: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Tasks {
    count: u64,
    /// By the number that `watch` gave.
    watched: HashMap<u64, u64>,
    /// By the address in the waker. Once a task has no chains, that may be another task's.
    by_waker: HashMap<usize, (u64, Weak<()>)>,
}

impl Tasks {
    /// The number for a new task.
    pub fn next(&mut self) -> u64 {
        self.count += 1;
        self.count
    }

    /// The task of a chain that no frame polls. `before` is the one that it had at its last poll.
    pub fn of_chain(&mut self, before: Option<Task>, waker: &Waker) -> Task {
        let mut next = || {
            self.count += 1;
            self.count
        };
        match (polled_task(), before) {
            (Some(watched), _) => Task::numbered(*self.watched.entry(watched).or_insert_with(next)),
            (None, Some(before)) => before,
            // `Waker::noop()` is the same for every task.
            (None, None) if waker.data().is_null() => Task::numbered(next()),
            (None, None) => {
                let (number, weak) = self.by_waker.entry(waker.data().addr()).or_default();
                let alive = weak.upgrade().unwrap_or_else(|| {
                    *number = next();
                    Arc::default()
                });
                *weak = Arc::downgrade(&alive);
                Task {
                    number: *number,
                    _alive: Some(alive),
                }
            }
        }
    }
}
