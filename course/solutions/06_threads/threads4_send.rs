// `Rc` counts its owners without atomics, so two threads could corrupt the count. `Arc` may cross.
//
// A guard of std's mutex must be unlocked by the thread that locked it, so it may not be in the
// frame at an await. `Send` is about what crosses a suspension point: a guard whose scope ends
// before the next await is never in the frame, and nobody objects to it. Here it is a temporary,
// which ends with its statement. `drop(guard)` would not do: rustc counts a variable that was
// borrowed until its scope ends. Give a named guard a block of its own.

use std::sync::{Arc, Mutex};

use course::heavy::count_words;
use course::wait;
use unawait::{Dispatcher, JobBuilder, join_all, suspend};

type Total = Arc<Mutex<usize>>;

#[suspend]
async fn add_page(text: &'static str, total: Total) {
    wait("download", 1).await;
    // Counting comes first, so that no thread waits for the lock while another computes.
    let words = count_words(text);
    *total.lock().unwrap() += words;
}

#[suspend]
async fn count_all(pages: Vec<&'static str>) -> usize {
    let (pool, total) = (Dispatcher::pool(4), Total::default());
    let start = |text| {
        JobBuilder::new()
            .on(&pool)
            .spawn(add_page(text, total.clone()))
    };
    join_all(pages.into_iter().map(start)).await.unwrap();
    *total.lock().unwrap()
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/06_threads/threads4_send.rs"]
mod checks;

fn main() {
    checks::run();
}
