// `select!` only borrowed `saving`, so that future lived on, with the guard in its frame. But a
// future runs only while it is polled, and the one job that could poll it was waiting for the lock.
//
// `join!` polls both, so the report goes on while the remark waits its turn. To await `saving` first
// would work too, and so would a job of its own, which the scheduler polls whatever its parent does.

use std::pin::pin;

use course::{seconds, wait};
use tokio::{join, select};
use unawait::{Mutex, delay};

type Log = Mutex<Vec<&'static str>>;

/// Holds the lock for as long as the writing takes, so that two entries never mix.
async fn append(log: &Log, entry: &'static str, time: u64) {
    let mut entries = log.lock().await;
    wait(format!("write({entry})"), time).await;
    entries.push(entry);
}

async fn save_report(log: &Log, time: u64) {
    let mut saving = pin!(append(log, "report", time));
    select! {
        () = &mut saving => {}
        () = delay(seconds(2)) => {
            join!(saving, append(log, "that was slow", 1));
        }
    }
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real4_stalled_lock.rs"]
mod checks;

fn main() {
    checks::run();
}
