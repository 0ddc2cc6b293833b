//! Watched tasks and the job tree, through the futures and macros of tokio and of `futures`.

use std::sync::mpsc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::sync::oneshot;
use tokio::task::yield_now;
use tokio::time::{sleep, timeout};
use unawait::inspect::{FrameView, tasks, watch};
use unawait::suspend;

const HOUR: Duration = Duration::from_secs(3600);

#[suspend]
async fn nap(hours: u32) -> u32 {
    sleep(hours * HOUR).await;
    hours
}

#[suspend]
async fn joined() {
    tokio::join!(nap(1), async { nap(2).await });
}

#[suspend]
async fn raced() {
    tokio::select! {
        biased;
        _ = timeout(HOUR, joined()) => {}
        _ = nap(3) => {}
    }
}

/// Each frame as its function and its `hours`, after a dot for each level of its depth.
fn sketch(frames: &[FrameView]) -> String {
    let sketch = |frame: &FrameView| {
        let hours = frame.variables().iter().find(|it| it.name() == "hours");
        let hours = hours.and_then(|it| it.value()).unwrap_or_default();
        format!("{}{}{hours}", ".".repeat(frame.depth()), frame.function())
    };
    Vec::from_iter(frames.iter().map(sketch)).join(" ")
}

fn chain(name: &str) -> String {
    sketch(
        tasks()
            .iter()
            .find(|it| it.name() == name)
            .unwrap()
            .frames(),
    )
}

#[test]
fn another_thread_sees_the_chain_through_select_timeout_and_join() {
    let (started, has_started) = mpsc::channel();
    let (stop, stopped) = oneshot::channel::<()>();
    let executor = std::thread::spawn(move || {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        builder.enable_time().build().unwrap().block_on(async {
            tokio::spawn(watch("server", raced()));
            tokio::spawn(async move { started.send(()) });
            _ = stopped.await;
        });
    });
    has_started.recv().unwrap();
    assert_eq!(chain("server"), "raced .joined ..nap1 ..nap2 .nap3");
    drop(stop);
    executor.join().unwrap();
    assert!(tasks().iter().all(|task| task.name() != "server"));
}

#[tokio::test(start_paused = true)]
async fn futures_that_are_polled_only_when_woken_stay_until_they_end() {
    #[suspend]
    async fn gather() {
        let mut naps = FuturesUnordered::from_iter([nap(3), nap(1), nap(5)]);
        while naps.next().await.is_some() {}
    }
    tokio::spawn(watch("gather", gather()));
    yield_now().await;
    for expected in [
        "gather .nap3 .nap1 .nap5",
        "gather .nap3 .nap5",
        "gather .nap5",
    ] {
        assert_eq!(chain("gather"), expected);
        sleep(2 * HOUR).await;
    }
}

#[test]
fn the_job_tree_goes_through_select_and_join() {
    #[suspend]
    async fn nap(hours: u32) -> u32 {
        unawait::delay(hours * HOUR).await;
        hours
    }
    #[suspend]
    async fn raced() {
        tokio::select! {
            biased;
            _ = async { futures::join!(nap(1), nap(2)) } => {}
            _ = nap(3) => {}
        }
    }
    unawait::simulate(async {
        let job = unawait::spawn(watch("raced", raced()));
        unawait::yield_now().await;
        let tree = unawait::job_tree();
        assert_eq!(sketch(tree.jobs()[1].frames()), "raced .nap1 .nap2 .nap3");
        job.await.unwrap();
        assert_eq!(unawait::now(), 2 * HOUR);
    });
}
