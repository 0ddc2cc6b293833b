//! The loop inside `block_on`: fire the timers, give the jobs in the queue their turns, and sleep
//! until the next timer when none is ready.

use crate::job::{JobRef, Scheduler};
use crate::time::Timers;

/// Timers wait for at most this many turns while jobs are ready.
const TURNS_BETWEEN_TIMERS: usize = 64;

/// Why the loop has returned.
pub(crate) enum Pause {
    /// The root and all its descendants have ended.
    Done,
    /// No job is ready and no timer is set, so only another thread can bring work.
    Idle { gave_turns: bool },
    /// The simulation has used up its turns.
    OutOfTurns,
}

/// Gives turns on the main thread for as long as it has, or will have, any to give.
pub(crate) fn run(scheduler: &Scheduler, timers: &Timers, root: &JobRef) -> Pause {
    let seat = &*scheduler.main;
    let is_simulated = seat.is_simulated();
    let mut gave_turns = false;
    while !root.state.load().is_done() {
        timers.fire();
        scheduler.collect_mail();
        if is_simulated && seat.is_out_of_turns() && !root.state.load().is_cancelled() {
            return Pause::OutOfTurns;
        }
        let turns = scheduler.give_turns(TURNS_BETWEEN_TIMERS, || {
            if is_simulated {
                seat.pass();
            }
        });
        gave_turns |= turns > 0;
        if turns == 0 {
            match timers.next_deadline() {
                Some(deadline) => _ = seat.park(Some(deadline)),
                None => return Pause::Idle { gave_turns },
            }
        }
    }
    Pause::Done
}
