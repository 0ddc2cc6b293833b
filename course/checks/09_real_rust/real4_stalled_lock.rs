use course::check::{self, timed};
use course::{ensure, journal};

use super::{Log, save_report};

pub fn run() {
    check::all(&[
        ("a quick report", || save(1, &["report"])),
        ("a slow report", || save(5, &["report", "that was slow"])),
    ]);
}

fn save(time: u64, expected: &[&str]) {
    let log = Log::default();
    timed(save_report(&log, time));
    ensure!(
        journal::entries().iter().all(|call| !call.cancelled),
        "A write was cancelled half way. Dropping a future frees its lock, but loses its work."
    );
    ensure!(
        journal::most_at_once() == 1,
        "Two writes ran at once. `append` has to hold the lock while it writes."
    );
    let entries = log.into_inner();
    ensure!(
        entries == expected,
        "After a report of {time} s the log has {entries:?}, not {expected:?}."
    );
}
