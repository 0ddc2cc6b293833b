//! The threads of a simulation, the baton that they pass, and the time that they share.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Simulation;
use crate::seat::Woke;
use crate::support::{SUSPICIOUS, lock};

/// The thread that started the simulation.
const FIRST: usize = 0;

/// A running simulation. Threads are numbered in the order of their start.
pub(crate) struct World {
    pub settings: Simulation,
    state: Mutex<State>,
}

struct State {
    now: Duration,
    random: fastrand::Rng,
    turns: u64,
    /// The thread that may run.
    baton: usize,
    /// The main thread of each runtime in the simulation, oldest first.
    leaders: Vec<usize>,
    /// No thread could go on, so the newest leader was given the baton to find out why.
    stalled: bool,
    /// Whether [`warn`] has been called.
    warned: bool,
    threads: BTreeMap<usize, Thread>,
    next_thread: usize,
}

#[derive(Default)]
struct Thread {
    status: Status,
    /// An `unpark` that no `park` has used yet.
    token: bool,
    signal: Arc<Condvar>,
}

#[derive(Clone, Copy, Default)]
enum Status {
    #[default]
    Ready,
    /// Until it is unparked, or until the time.
    Parked(Option<Duration>),
    Blocked(Duration),
}

impl World {
    pub fn new(settings: Simulation) -> Arc<Self> {
        let state = Mutex::new(State {
            now: Duration::ZERO,
            random: fastrand::Rng::with_seed(settings.seed),
            turns: 0,
            baton: FIRST,
            leaders: Vec::new(),
            stalled: false,
            warned: false,
            threads: BTreeMap::from([(FIRST, Thread::default())]),
            next_thread: FIRST + 1,
        });
        Arc::new(Self { settings, state })
    }

    pub fn now(&self) -> Duration {
        lock(&self.state).now
    }

    pub fn is_out_of_turns(&self) -> bool {
        lock(&self.state).turns > self.settings.max_turns
    }

    /// Notes that the calling thread, which has the baton, starts a runtime. Gives its number.
    pub fn begin_leading(&self) -> usize {
        let state = &mut *lock(&self.state);
        state.leaders.push(state.baton);
        state.baton
    }

    pub fn end_leading(&self, me: usize) {
        let leaders = &mut lock(&self.state).leaders;
        if let Some(index) = leaders.iter().rposition(|&leader| leader == me) {
            leaders.remove(index);
        }
    }

    /// Makes room for a thread, which must call `arrive` before it does anything.
    pub fn admit(&self) -> usize {
        let mut state = lock(&self.state);
        let number = state.next_thread;
        state.next_thread += 1;
        state.threads.insert(number, Thread::default());
        number
    }

    pub fn arrive(&self, me: usize) {
        drop(await_baton(lock(&self.state), me));
    }

    pub fn leave(&self, me: usize) {
        let mut state = lock(&self.state);
        state.threads.remove(&me);
        if state.baton == me {
            state.hand_over();
        }
    }

    /// Ends a turn, and lets any thread go next.
    pub fn pass(&self, me: usize) {
        let state = self.count_turn();
        if state.threads.len() > 1 {
            drop(switch(state, me, Status::Ready));
        }
    }

    pub fn block_for(&self, me: usize, duration: Duration) {
        let state = self.count_turn();
        let (now, turns) = (state.now, state.turns);
        drop(switch(
            state,
            me,
            Status::Blocked(now.saturating_add(duration)),
        ));
        assert!(
            now < Duration::MAX || duration.is_zero() || std::thread::panicking(),
            "`block_for` cannot take {duration:?}: an earlier call has used up the virtual clock"
        );
        // Cancellation cannot end a loop that never suspends.
        assert!(
            turns <= self.settings.max_turns || std::thread::panicking(),
            "the simulation is still calling `block_for` after {} turns",
            self.settings.max_turns
        );
    }

    pub fn park(&self, me: usize, until: Option<Duration>) -> Woke {
        let mut state = lock(&self.state);
        if !state.thread(me).token {
            state = switch(state, me, Status::Parked(until));
        }
        state.thread(me).token = false;
        match std::mem::take(&mut state.stalled) {
            true => Woke::Stalled,
            false => Woke::Normally,
        }
    }

    pub fn unpark(&self, number: usize) {
        lock(&self.state).unpark(number);
    }

    fn count_turn(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        if state.turns == self.settings.max_turns {
            for leader in state.leaders.clone() {
                state.unpark(leader);
            }
        }
        state.turns += 1;
        state
    }
}

/// Gives the baton away, and waits for it to come back.
fn switch(mut state: MutexGuard<'_, State>, me: usize, status: Status) -> MutexGuard<'_, State> {
    state.thread(me).status = status;
    state.hand_over();
    await_baton(state, me)
}

fn await_baton(mut state: MutexGuard<'_, State>, me: usize) -> MutexGuard<'_, State> {
    let signal = state.thread(me).signal.clone();
    while me == FIRST && state.baton != me && !state.warned {
        let before = (state.turns, state.baton);
        let waited = signal.wait_timeout_while(state, SUSPICIOUS, |state| state.baton != me);
        (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if state.baton != me && before == (state.turns, state.baton) {
            state.warned = true;
            warn();
        }
    }
    let waited = signal.wait_while(state, |state| state.baton != me);
    waited.unwrap_or_else(PoisonError::into_inner)
}

/// The thread may only be computing, so this tells the user and stops nothing.
fn warn() {
    _ = writeln!(
        std::io::stderr(),
        "unawait: one thread has kept the simulation to itself for {SUSPICIOUS:?}. If it waits for \
         another, that one cannot run: wait with `unawait::block_on`, not with a lock or channel \
         of std's or with another executor"
    );
}

impl State {
    /// Gives the baton to a ready thread. If there is none, moves the clock to when there is.
    fn hand_over(&mut self) {
        let times = self.threads.values().filter_map(|t| self.ready_at(t));
        let earliest = times.min();
        self.now = earliest.unwrap_or(self.now);
        self.stalled = earliest.is_none();
        let is_ready = |(_, thread): &(&usize, &Thread)| self.ready_at(thread) == Some(self.now);
        let ready: Vec<usize> = self.threads.iter().filter(is_ready).map(|t| *t.0).collect();
        let previous = self.baton;
        let leader = self.leaders.last().copied().unwrap_or(FIRST);
        self.baton = self.random.choice(ready).unwrap_or(leader);
        let (changed, next) = (self.baton != previous, self.thread(self.baton));
        next.status = Status::Ready;
        if changed {
            next.signal.notify_one();
        }
    }

    fn ready_at(&self, thread: &Thread) -> Option<Duration> {
        match thread.status {
            Status::Ready => Some(self.now),
            Status::Parked(until) => until.map(|until| until.max(self.now)),
            Status::Blocked(until) => Some(until),
        }
    }

    fn unpark(&mut self, number: usize) {
        if let Some(thread) = self.threads.get_mut(&number) {
            thread.token = true;
            if let Status::Parked(_) = thread.status {
                thread.status = Status::Ready;
            }
        }
    }

    fn thread(&mut self, number: usize) -> &mut Thread {
        self.threads.get_mut(&number).expect("it was admitted")
    }
}
