//! The threads of one dispatcher in one runtime, and their one queue.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::crew::{Crew, Errand};
use crate::job::Queued;
use crate::seat::Seat;
use crate::support::lock;

/// A worker with nothing to do for this long ends. Another starts when there is work again.
const KEEP_ALIVE: Duration = Duration::from_secs(2);

/// How many threads a set of [`Workers`] has, and what they are called.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub kind: &'static str,
    pub limit: usize,
    /// Whether it uses an idle thread rather than start one.
    pub on_demand: bool,
}

pub(super) struct Workers {
    pub plan: Plan,
    crew: Arc<Crew>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Task>,
    /// Parked workers, longest idle first.
    idle: VecDeque<(ThreadId, Arc<dyn Seat>)>,
    threads: usize,
    /// How many tasks are queued or running. While there is any, so is the errand.
    unfinished: usize,
    errand: Option<Errand>,
    /// No more work is expected, so a worker ends as soon as it has none.
    retired: bool,
}

pub(super) enum Task {
    Turn(Queued),
    Call(Box<dyn FnOnce() + Send>),
}

impl Workers {
    pub fn new(plan: Plan, crew: Arc<Crew>) -> Self {
        let state = Mutex::default();
        Self { plan, crew, state }
    }

    /// Queues a task, and finds it a thread if one is free or may be started.
    pub fn push(self: &Arc<Self>, task: Task) {
        let mut state = lock(&self.state);
        state.queue.push_back(task);
        state.unfinished += 1;
        state
            .errand
            .get_or_insert_with(|| Errand::begin(&self.crew));
        let Plan {
            kind,
            limit,
            on_demand,
        } = self.plan;
        if state.threads < limit && (state.idle.is_empty() || !on_demand) {
            let workers = self.clone();
            match self.crew.start(kind, move |seat| workers.serve(seat)) {
                Ok(()) => return state.threads += 1,
                Err(error) => assert!(state.threads > 0, "could not start a worker: {error}"),
            }
        }
        if let Some((_, seat)) = state.idle.pop_front() {
            drop(state);
            seat.unpark();
        }
    }

    /// Has each worker end as soon as the queue is empty.
    pub fn retire(&self) {
        let mut state = lock(&self.state);
        state.retired = true;
        let idle = std::mem::take(&mut state.idle);
        drop(state);
        idle.iter().for_each(|(_, seat)| seat.unpark());
    }

    fn serve(self: &Arc<Self>, seat: &Arc<dyn Seat>) {
        let mut next = self.wait_for_task(lock(&self.state), seat);
        while let Some(task) = next {
            let woken = self.run(task);
            next = self.exchange(woken, seat);
        }
    }

    /// Runs a task. A job that was woken during its turn comes back.
    fn run(&self, task: Task) -> Option<Task> {
        // Turns and calls catch the panics of users' code, but a waker or a hook can panic too.
        let outcome = catch_unwind(AssertUnwindSafe(|| match task {
            Task::Turn(job) => job.take_turn(&self.crew.scheduler).map(Task::Turn),
            Task::Call(call) => {
                call();
                None
            }
        }));
        outcome
            .inspect_err(|panic| self.crew.report_panic(panic))
            .ok()?
    }

    /// Ends a task, queues its job again if that was `woken`, and takes the next task.
    fn exchange(self: &Arc<Self>, woken: Option<Task>, seat: &Arc<dyn Seat>) -> Option<Task> {
        if let Some(task) = woken {
            let mut state = lock(&self.state);
            // While every worker is busy there is nobody to tell, so one lock does for both steps.
            if state.threads == self.plan.limit && state.idle.is_empty() && !seat.is_simulated() {
                state.queue.push_back(task);
                return state.queue.pop_front();
            }
            drop(state);
            self.push(task);
        }
        seat.pass();
        let mut state = lock(&self.state);
        state.unfinished -= 1;
        if state.unfinished == 0 {
            state.errand = None;
        }
        self.wait_for_task(state, seat)
    }

    /// `None` tells the worker to end.
    fn wait_for_task<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        seat: &Arc<dyn Seat>,
    ) -> Option<Task> {
        let mut give_up = None;
        loop {
            if let Some(task) = state.queue.pop_front() {
                return Some(task);
            }
            // In a simulation a deadline would move the clock.
            if !seat.is_simulated() {
                give_up.get_or_insert_with(|| seat.now() + KEEP_ALIVE);
            }
            let is_unwanted = state.retired || self.crew.is_stopping();
            if is_unwanted || give_up.is_some_and(|time| time <= seat.now()) {
                state.threads -= 1;
                return None;
            }
            let id = thread::current().id();
            state.idle.push_back((id, seat.clone()));
            drop(state);
            seat.park(give_up);
            state = lock(&self.state);
            state.idle.retain(|(idle, _)| *idle != id);
        }
    }
}
