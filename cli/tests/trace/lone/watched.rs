//! What the tests of `cargo unawait trace` record on tokio. Its order of events is always the same.

use std::time::Duration;

use unawait::inspect::watch;
use unawait::suspend;

fn main() {
    on_a_thread(async {
        let session = tokio::spawn(watch("session", async { fetch(1).await + fetch(2).await }));
        let pair = tokio::spawn(async { tokio::join!(fetch(3), fetch(4)) });
        println!("{:?}", tokio::try_join!(session, pair));
    });
    on_a_thread(async { println!("{}", fetch(5).await) });
}

#[suspend]
async fn fetch(page: u32) -> u32 {
    tokio::time::sleep(Duration::from_secs(u64::from(page).pow(2))).await;
    page
}

/// Every thread of tokio's own pool has one name, as these do.
fn on_a_thread(future: impl Future<Output = ()> + Send + 'static) {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    let thread = std::thread::Builder::new().name("tokio-runtime-worker".into());
    let thread = thread.spawn(move || runtime.block_on(future));
    thread.unwrap().join().unwrap();
}
