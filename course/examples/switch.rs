//! What it costs to go from one thread to another, and from one job to another.
//!
//! Two players take turns. Each wakes the other, and then waits to be woken. Run it with `--release`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use unawait::{block_on, channel, spawn};

/// The turns of each player in one game.
const TURNS: usize = 100;
const GAMES: usize = 501;

fn main() {
    let (threads, jobs) = (one_switch(two_threads), one_switch(two_jobs));
    println!("from thread to thread: {:6} ns", threads.as_nanos());
    println!("from job to job:       {:6} ns", jobs.as_nanos());
    println!(
        "ratio:                 {:6.0}",
        threads.div_duration_f64(jobs)
    );
}

/// The median, which leaves out the games that another program interrupted.
fn one_switch(game: fn() -> Duration) -> Duration {
    let mut times: Vec<_> = (0..GAMES).map(|_| game()).collect();
    times.sort();
    times[GAMES / 2] / (2 * TURNS as u32)
}

fn two_threads() -> Duration {
    let turn = AtomicUsize::new(0);
    let wait_for = |mine| {
        while turn.load(Ordering::Acquire) != mine {
            thread::park();
        }
    };
    let hand_to = |theirs, other: &Thread| {
        turn.store(theirs, Ordering::Release);
        other.unpark();
    };
    let first = thread::current();
    thread::scope(|scope| {
        let second = scope.spawn(|| {
            for _ in 0..=TURNS {
                wait_for(1);
                hand_to(0, &first);
            }
        });
        let round = || {
            hand_to(1, second.thread());
            wait_for(0);
        };
        // The first round includes starting the thread, so it is not timed.
        round();
        let start = Instant::now();
        (0..TURNS).for_each(|_| round());
        start.elapsed()
    })
}

fn two_jobs() -> Duration {
    block_on(async {
        let ((ping, pings), (pong, pongs)) = (channel(1), channel(1));
        spawn(async move {
            while pings.recv().await.is_some() {
                pong.send(()).await.expect("the first waits for it");
            }
        });
        let start = Instant::now();
        for _ in 0..TURNS {
            ping.send(()).await.expect("the second waits for it");
            pongs.recv().await;
        }
        start.elapsed()
    })
}
