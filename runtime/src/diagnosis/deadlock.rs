//! Telling a run that is stuck from one that is only waiting.
//!
//! Nothing is ready, no timer is set, and none of our threads has work. Then only a thread that the
//! runtime did not start can move a job, and the question is whether one might.

use std::fmt::Write as _;
use std::io::Write as _;
use std::mem::replace;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::JobTree;
use crate::job::{JobRef, LockWait, Wait};
use crate::seat::Woke;
use crate::support::SUSPICIOUS;
use crate::threads::Crew;

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A diagnosis lists at most this many jobs.
const MAX_LISTED: usize = 40;

/// One stretch in which the main thread has neither a job nor a timer.
pub(crate) struct Idleness {
    /// The threads that cannot move a job: the main thread, and the watchdog's if it has one.
    own_threads: usize,
    since: Option<Instant>,
    pause: Duration,
    warned: bool,
}

/// How a thread outside the runtime could move a job, from least likely to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    /// Only if a job gave it a `Job` to cancel, or a `MutexGuard` to drop.
    Handle,
    /// Through a waker, which is what sockets, channels and promises keep.
    Waker,
}

impl Idleness {
    pub fn new(own_threads: usize) -> Self {
        Self {
            own_threads,
            since: None,
            pause: FIRST_PAUSE,
            warned: false,
        }
    }

    /// Sleeps until there may be work, or fails with the reason why there never will be.
    pub fn wait(&mut self, crew: &Crew, root: &JobRef) -> Result<(), String> {
        let (main, pause) = (&crew.scheduler.main, self.pause);
        let until = (!main.is_simulated()).then(|| main.now() + pause);
        let woke = main.park(until);
        let stalled = until.map_or(woke == Woke::Stalled, |until| main.now() >= until);
        if !stalled {
            return Ok(());
        }
        let waited = self.since.get_or_insert_with(Instant::now).elapsed();
        let patience = crew.clock.simulation().map(|settings| settings.patience);
        let gave_up = patience.filter(|patience| waited >= *patience);
        let Some(reach) = survey(crew, root) else {
            return Ok(());
        };
        // A stranger may have woken a job just before it ended, so look again afterwards.
        let certain = reach == Reach::None || count_threads() <= self.own_threads;
        if (certain || gave_up.is_some()) && survey(crew, root).is_some_and(|r| r <= reach) {
            return Err(diagnose(root, gave_up.filter(|_| !certain)));
        }
        if reach == Reach::Handle && waited >= SUSPICIOUS && !replace(&mut self.warned, true) {
            warn(root);
        }
        match patience {
            Some(_) => std::thread::sleep(FIRST_PAUSE),
            None => self.pause = (2 * pause).min(LONGEST_PAUSE),
        }
        Ok(())
    }
}

/// How the jobs could be reached from outside. `None` if anything is going on inside.
fn survey(crew: &Crew, root: &JobRef) -> Option<Reach> {
    let rest = crew.at_rest()?;
    let mut reach = Reach::None;
    // A handle that no job awaits may have gone to another thread, and so may a shared one.
    let mut spare_handles = 0;
    for (depth, job) in root.descend() {
        // A waker schedules its job before it goes, so one of these two reads must see it.
        let (wakers, flags) = (job.wakers(), job.state.load());
        let is_open_scope = job.is_scope() && flags.is_running();
        let has_handle = depth > 0 && flags.has_handle();
        let may_be_shared = has_handle && !job.handle_is_private.load(Relaxed);
        spare_handles += isize::from(has_handle);
        spare_handles -= isize::from(Wait::of(&job) == Wait::Job);
        if !flags.is_idle() && !is_open_scope {
            return None;
        } else if wakers > 0 {
            reach = Reach::Waker;
        } else if may_be_shared || LockWait::any_of(&job) {
            reach = reach.max(Reach::Handle);
        }
    }
    if spare_handles > 0 {
        reach = reach.max(Reach::Handle);
    }
    (crew.at_rest() == Some(rest)).then_some(reach)
}

/// How many threads the process has. Where they cannot be listed, it may have any number.
fn count_threads() -> usize {
    std::fs::read_dir("/proc/self/task").map_or(usize::MAX, Iterator::count)
}

fn diagnose(root: &JobRef, waited: Option<Duration>) -> String {
    let tree = JobTree::of(root);
    let mut text = String::from(match tree.jobs().iter().any(|job| job.lost) {
        true => {
            "lost waker: a future returned `Pending` and did not keep its waker, so nothing can \
             resume its job. Clone the context's waker, and wake it when the future can go on"
        }
        false => "deadlock: every job is suspended, and nothing is left that will wake one",
    });
    if let Some(waited) = waited {
        _ = write!(
            text,
            " (the simulation waited {waited:?} for other threads)"
        );
    }
    text + &listing(&tree)
}

/// A run that another thread could still move must go on, so this only tells the user.
fn warn(root: &JobRef) {
    _ = writeln!(
        std::io::stderr(),
        "unawait: no job has moved for {SUSPICIOUS:?}, and none will, unless another thread holds \
         a `Job` to cancel or a `MutexGuard` to drop{}",
        listing(&JobTree::of(root))
    );
}

/// The diagnosis of a simulation that has used up its turns.
pub(crate) fn endless(crew: &Crew, root: &JobRef) -> String {
    let turns = crew
        .clock
        .simulation()
        .map_or(0, |settings| settings.max_turns);
    format!(
        "endless run: the simulation has not ended after {turns} turns, at {:?} on its clock. \
         Cancel the job that loops, or raise `Simulation::max_turns`{}",
        crew.scheduler.now(),
        listing(&JobTree::of(root))
    )
}

/// The first jobs of the tree, and any later ones whose waker is lost.
fn listing(tree: &JobTree) -> String {
    let (first, later) = tree.jobs().split_at(tree.jobs().len().min(MAX_LISTED));
    let lost = later.iter().filter(|job| job.lost).take(MAX_LISTED);
    let mut lines: Vec<_> = first
        .iter()
        .chain(lost)
        .map(|job| format!("\n{job}"))
        .collect();
    if let unlisted @ 1.. = tree.jobs().len() - lines.len() {
        lines.push(format!("\nand {unlisted} more"));
    }
    lines.concat()
}
