// `save_report` appends a report to a log. If that takes more than 2 s, it also appends a remark.
// A quick report works. A slow one never ends, although only one job runs, and `append` always
// gives the lock back.

use std::pin::pin;

use course::{seconds, wait};
use tokio::select;
use unawait::{Mutex, delay};

type Log = Mutex<Vec<&'static str>>;

/// Holds the lock for as long as the writing takes, so that two entries never mix.
async fn append(log: &Log, entry: &'static str, time: u64) {
    let mut entries = log.lock().await;
    wait(format!("write({entry})"), time).await;
    entries.push(entry);
}

async fn save_report(log: &Log, time: u64) {
    // TODO: Get both entries into the log. Write the report once, and do not interrupt it.
    let mut saving = pin!(append(log, "report", time));
    select! {
        () = &mut saving => {}
        () = delay(seconds(2)) => {
            append(log, "that was slow", 1).await;
            saving.await;
        }
    }
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real4_stalled_lock.rs"]
mod checks;

fn main() {
    checks::run();
}
