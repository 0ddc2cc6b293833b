//! The threads of one dispatcher in one runtime.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::backlog::{Backlog, Batch, Task};
use super::crew::{Crew, Errand, Team};
use super::quota::Quota;
use crate::job::Queued;
use crate::seat::Seat;
use crate::support::lock;
use crate::sync::Permit;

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
    pub crew: Arc<Crew>,
    /// A pool has one, which its workers in other runtimes share.
    pub quota: Option<Arc<Quota>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    backlog: Backlog,
    /// Parked workers, longest idle first.
    idle: VecDeque<(ThreadId, Arc<dyn Seat>)>,
    threads: usize,
    /// How many tasks are queued or running. While there is any, so is the errand.
    unfinished: usize,
    errand: Option<Errand>,
    /// No more work is expected, so a worker ends as soon as it has none.
    retired: bool,
}

impl Workers {
    pub fn new(plan: Plan, crew: Arc<Crew>, quota: Option<Arc<Quota>>) -> Arc<Self> {
        Arc::new(Self {
            plan,
            crew,
            quota,
            state: Mutex::default(),
        })
    }

    /// Queues a task, and finds it a thread if one is free or may be started.
    pub fn push(self: &Arc<Self>, task: Task) {
        let mut state = lock(&self.state);
        let (plan, threads) = (&self.plan, state.threads);
        if threads < plan.limit && (state.idle.is_empty() || !plan.on_demand) {
            let workers = self.clone();
            match self.crew.start(plan.kind, move |seat| workers.serve(seat)) {
                Ok(()) => state.threads += 1,
                Err(_) if threads > 0 => {}
                Err(error) => {
                    drop(state);
                    return task.refuse(plan.kind, &error);
                }
            }
        }
        state.backlog.push(task);
        state.unfinished += 1;
        state
            .errand
            .get_or_insert_with(|| Errand::begin(&self.crew));
        if state.threads == threads
            && let Some((_, seat)) = state.idle.pop_front()
        {
            drop(state);
            seat.unpark();
        }
    }

    fn serve(self: &Arc<Self>, seat: &Arc<dyn Seat>) {
        let (batch, mut again) = (Arc::new(Batch::default()), Vec::new());
        let mut permit = None;
        let mut next = self.wait_for_task(lock(&self.state), seat, &mut permit);
        while let Some(task) = next {
            if let Some(quota) = &self.quota {
                quota.renew(&mut permit, seat);
            }
            let ended = match task {
                Task::Turn(job) => self.give_turns(job, &batch, &mut again),
                Task::Call(call) => {
                    self.guarded(call);
                    1
                }
            };
            next = self.exchange(ended, &mut again, &batch, seat, &mut permit);
        }
    }

    /// Gives turns to `first` and to the jobs of `batch`. Those that were woken meanwhile want one
    /// `again`. Says how many others there were.
    fn give_turns(&self, first: Queued, batch: &Batch, again: &mut Vec<Queued>) -> usize {
        let scheduler = &*self.crew.scheduler;
        let (mut next, mut ended) = (Some(first), 0);
        while let Some(job) = next {
            let woken = self.guarded(|| job.take_turn(scheduler)).flatten();
            ended += usize::from(woken.is_none());
            next = batch.next(woken, again);
        }
        ended
    }

    /// Turns and calls catch the panics of users' code, but a waker or an observer can panic too.
    fn guarded<R>(&self, code: impl FnOnce() -> R) -> Option<R> {
        let outcome = catch_unwind(AssertUnwindSafe(code));
        outcome
            .inspect_err(|panic| self.crew.report_panic(panic))
            .ok()
    }

    /// Notes that some tasks have `ended`, queues the jobs that want a turn `again`, and takes more.
    fn exchange(
        self: &Arc<Self>,
        mut ended: usize,
        again: &mut Vec<Queued>,
        batch: &Arc<Batch>,
        seat: &Arc<dyn Seat>,
        permit: &mut Option<Permit>,
    ) -> Option<Task> {
        if !again.is_empty() {
            let mut state = lock(&self.state);
            // While every worker is busy there is nobody to tell, so one lock does for it all.
            if state.threads == self.plan.limit && state.idle.is_empty() && !seat.is_simulated() {
                state.unfinished -= ended;
                again
                    .drain(..)
                    .map(Task::Turn)
                    .for_each(|task| state.backlog.push(task));
                return state.backlog.pop_and_lend(batch, self.plan.limit);
            }
            drop(state);
            // `push` counts each as a new task.
            ended += again.len();
            again.drain(..).for_each(|job| self.push(Task::Turn(job)));
        }
        seat.pass();
        let mut state = lock(&self.state);
        state.unfinished -= ended;
        if state.unfinished == 0 {
            state.errand = None;
        }
        self.wait_for_task(state, seat, permit)
    }

    /// `None` tells the worker to end. It gives up its `permit` unless there is a task at once.
    fn wait_for_task<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        seat: &Arc<dyn Seat>,
        permit: &mut Option<Permit>,
    ) -> Option<Task> {
        let mut give_up = None;
        loop {
            if let Some(task) = state.backlog.pop() {
                return Some(task);
            }
            *permit = None;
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

impl Team for Workers {
    fn retire(&self) {
        let mut state = lock(&self.state);
        state.retired = true;
        let idle = std::mem::take(&mut state.idle);
        drop(state);
        idle.iter().for_each(|(_, seat)| seat.unpark());
    }
}
