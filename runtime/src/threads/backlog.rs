//! The queue that the workers of one dispatcher share.
//!
//! Two threads that lock one queue after every short turn spend most of their time handing its
//! memory to and fro. So a worker may take a batch from a long queue. A batch is only lent: if its
//! worker is held up, as by a job that blocks, the others take it back.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex};

use crate::job::Queued;
use crate::support::{lock, trimmed};

/// A batch has at most this many jobs, and at most a quarter of a worker's share of the queue.
const LARGEST_BATCH: usize = 32;

/// A dispatcher's queue holds turns, and any other holds calls.
pub(super) enum Task {
    Turn(Queued),
    Call(Box<dyn FnOnce() + Send>),
}

impl Task {
    /// There is no thread for it, and the system refuses one. A job fails, and a call is a panic of
    /// the caller.
    #[cold]
    pub fn refuse(self, kind: &str, error: &io::Error) {
        let message = format!("could not start a {kind} thread: {error}");
        match self {
            Self::Turn(job) => job.refuse(io::Error::new(error.kind(), message)),
            Self::Call(_) => panic!("{message}"),
        }
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    queue: VecDeque<Task>,
    /// How many tasks have left the queue.
    taken: u64,
    /// The batches that are lent, each with the value of `taken` at which it is overdue.
    lent: Vec<(Arc<Batch>, u64)>,
}

/// Jobs that one worker runs without the backlog's lock. Its own lock is nearly always free.
#[derive(Default)]
pub(super) struct Batch(Mutex<Jobs>);

#[derive(Default)]
struct Jobs {
    waiting: VecDeque<Queued>,
    /// Jobs that were woken during their turns, and go to the back of the queue.
    woken: Vec<Queued>,
}

impl Backlog {
    pub fn push(&mut self, task: Task) {
        self.queue.push_back(task);
    }

    /// The oldest task. `None` means that no batch holds one either.
    pub fn pop(&mut self) -> Option<Task> {
        let (is_empty, taken) = (self.queue.is_empty(), self.taken);
        for (batch, _) in self
            .lent
            .extract_if(.., |(_, due)| is_empty || taken > *due)
        {
            let mut jobs = lock(&batch.0);
            self.queue.extend(jobs.woken.drain(..).map(Task::Turn));
            while let Some(job) = jobs.waiting.pop_back() {
                self.queue.push_front(Task::Turn(job));
            }
        }
        self.taken += 1;
        if let Some(capacity) = trimmed(self.queue.len(), self.queue.capacity()) {
            self.queue.shrink_to(capacity);
        }
        self.queue.pop_front()
    }

    /// The oldest task, for one of `workers` threads. Those that follow it go into its empty `batch`.
    pub fn pop_and_lend(&mut self, batch: &Arc<Batch>, workers: usize) -> Option<Task> {
        self.lent.retain(|(lent, _)| !Arc::ptr_eq(lent, batch));
        let first = self.pop();
        let size = LARGEST_BATCH.min(self.queue.len() / workers / 4);
        if size > 0 {
            let jobs = self.queue.drain(..size).map(|task| match task {
                Task::Turn(job) => job,
                Task::Call(_) => unreachable!("a queue of jobs holds no closure"),
            });
            lock(&batch.0).waiting.extend(jobs);
            self.taken += size as u64;
            // It is overdue once all that is in the queue now has been taken.
            self.lent
                .push((batch.clone(), self.taken + self.queue.len() as u64));
        }
        first
    }
}

impl Batch {
    /// Keeps a job that was `woken` in its turn, and gives the next. If there is none, all the
    /// jobs that it kept go to `again`.
    #[inline]
    pub fn next(&self, woken: Option<Queued>, again: &mut Vec<Queued>) -> Option<Queued> {
        let mut jobs = lock(&self.0);
        jobs.woken.extend(woken);
        if jobs.waiting.is_empty() {
            again.append(&mut jobs.woken);
        }
        jobs.waiting.pop_front()
    }
}
