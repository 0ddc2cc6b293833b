//! The threads that one runtime has started. None outlives its `block_on`.

use std::any::Any;
use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};

use crate::job::{Event, Scheduler, Values, current, panic_message};
use crate::seat::Seat;
use crate::simulation::Clock;
use crate::support::{Local, lock};
use crate::time::Timers;

thread_local! {
    /// The crew of the runtime that this thread belongs to.
    static CREW: Local<Arc<Crew>> = const { Local::new() };
}

/// Threads that wait for more work when they have none.
pub(super) trait Team: Any + Send + Sync {
    /// Has each of them end as soon as it has no work.
    fn retire(&self);
}

pub(crate) struct Crew {
    pub scheduler: Arc<Scheduler>,
    pub clock: Clock,
    /// The timers of every dispatcher but the main thread.
    pub(super) timers: Arc<Timers>,
    /// The workers of each dispatcher, by its id, while a job or a thread uses them.
    pools: Mutex<BTreeMap<u64, Weak<dyn Team>>>,
    roster: Mutex<Roster>,
    errands_begun: AtomicU64,
    errands_ended: AtomicU64,
    stopping: AtomicBool,
    /// Panics on other threads whose promises nobody awaited.
    unobserved: Mutex<Vec<String>>,
}

#[derive(Default)]
struct Roster {
    handles: Vec<JoinHandle<()>>,
    alive: usize,
    /// How many threads of each kind have been started, to number the next.
    started: BTreeMap<&'static str, u64>,
}

impl Crew {
    /// `drive_timers` is called when the crew has a timer, and no thread to fire it.
    pub fn new(scheduler: &Arc<Scheduler>, clock: Clock, drive_timers: fn(Arc<Self>)) -> Arc<Self> {
        Arc::new_cyclic(|crew: &Weak<Self>| {
            let crew = crew.clone();
            let find_driver = move || crew.upgrade().into_iter().for_each(drive_timers);
            Self {
                scheduler: scheduler.clone(),
                clock,
                timers: Timers::new(scheduler, Some(Box::new(find_driver))),
                pools: Mutex::default(),
                roster: Mutex::default(),
                errands_begun: 0.into(),
                errands_ended: 0.into(),
                stopping: false.into(),
                unobserved: Mutex::default(),
            }
        })
    }

    pub fn of_this_thread() -> Option<Arc<Self>> {
        Local::with(&CREW, |crew| crew.clone())
    }

    /// The crew for the code of a job.
    pub(super) fn of_this_job() -> Arc<Self> {
        Self::of_this_thread().expect("a job runs on a thread of its runtime")
    }

    /// Runs `code` with the calling thread as one of this runtime's, served by `timers`.
    pub fn include<R>(
        self: &Arc<Self>,
        seat: &Arc<dyn Seat>,
        timers: &Arc<Timers>,
        code: impl FnOnce() -> R,
    ) -> R {
        let me = current::Thread {
            scheduler: self.scheduler.clone(),
            seat: seat.clone(),
            values: Values::default(),
        };
        Local::lend(&CREW, self.clone(), || {
            current::be(me, || timers.serve(code))
        })
    }

    /// Starts a thread named `kind-1`, `kind-2` and so on.
    #[cold]
    pub(super) fn start(
        self: &Arc<Self>,
        kind: &'static str,
        body: impl FnOnce(&Arc<dyn Seat>) + Send + 'static,
    ) -> io::Result<()> {
        let mut roster = lock(&self.roster);
        let number = roster.started.entry(kind).or_default();
        *number += 1;
        let builder = thread::Builder::new().name(format!("{kind}-{number}"));
        let (crew, place) = (self.clone(), self.clock.admit());
        let handle = builder.spawn(move || crew.run(&place.sit(), body))?;
        roster.alive += 1;
        if roster.handles.len() > 2 * roster.alive {
            roster.handles.retain(|handle| !handle.is_finished());
        }
        roster.handles.push(handle);
        Ok(())
    }

    fn run(self: &Arc<Self>, seat: &Arc<dyn Seat>, body: impl FnOnce(&Arc<dyn Seat>)) {
        self.scheduler.emit(|| Event::ThreadStarted);
        scopeguard::defer! {
            self.scheduler.emit(|| Event::ThreadEnded);
            lock(&self.roster).alive -= 1;
            self.scheduler.main.unpark();
        }
        let run = || self.include(seat, &self.timers, || body(seat));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(run)) {
            self.report_panic(&panic);
        }
    }

    /// The team with this id. It is `new` if there is none.
    pub(super) fn team<T: Team>(&self, id: u64, new: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let mut pools = lock(&self.pools);
        if let Some(team) = pools.get(&id).and_then(Weak::upgrade) {
            let team: Arc<dyn Any + Send + Sync> = team;
            return team.downcast().expect("an id has one type of team");
        }
        pools.retain(|_, team| team.strong_count() > 0);
        let team = new();
        pools.insert(id, Arc::<T>::downgrade(&team));
        team
    }

    /// If no other thread has work, a number that stays the same for as long as that is so.
    pub fn at_rest(&self) -> Option<u64> {
        let ended = self.errands_ended.load(SeqCst);
        (self.errands_begun.load(SeqCst) == ended).then_some(ended)
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(SeqCst)
    }

    /// Lets every thread finish its work, and joins it. For the main thread only.
    pub fn stop(&self) {
        self.stopping.store(true, SeqCst);
        self.timers.wake_driver();
        let pools: Vec<_> = lock(&self.pools).values().flat_map(Weak::upgrade).collect();
        pools.iter().for_each(|workers| workers.retire());
        while lock(&self.roster).alive > 0 {
            self.scheduler.main.park(None);
        }
        let handles = std::mem::take(&mut lock(&self.roster).handles);
        for handle in handles {
            if let Err(panic) = handle.join() {
                self.report_panic(&panic);
            }
        }
    }

    /// Keeps a panic that belongs to no job and no promise, such as one in a waker.
    pub(super) fn report_panic(&self, panic: &Box<dyn Any + Send>) {
        let message = panic_message(panic);
        self.report_unobserved(format!("a thread of the runtime panicked: {message}"));
    }

    pub(super) fn report_unobserved(&self, problem: String) {
        lock(&self.unobserved).push(problem);
    }

    pub fn take_unobserved(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.unobserved))
    }
}

/// Work that is queued or running on another thread. While there is any, nothing is a deadlock.
pub(super) struct Errand(Arc<Crew>);

impl Errand {
    pub fn begin(crew: &Arc<Crew>) -> Self {
        crew.errands_begun.fetch_add(1, SeqCst);
        Self(crew.clone())
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        self.0.errands_ended.fetch_add(1, SeqCst);
    }
}
