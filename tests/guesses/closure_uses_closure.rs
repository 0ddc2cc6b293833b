//! rustc cannot yet tell whether a closure is `Copy`, so the machine takes it to be. Here it is not.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Job(String);

impl Job {
    fn log(&self) {}
}

fn hook<F: FnOnce()>(task: F) -> F {
    task
}

/// The block would only borrow `state`, and then see it assigned.
#[suspend]
async fn changes(mut log: Vec<u8>) {
    let mut state = Some(|| log.push(1));
    ready(&state).await;
    let task = async { drop(state) };
    state = None;
    task.await;
}

/// `log` is `Copy` in the source alone, so the machine must not let `step` own it and be copied.
#[suspend]
async fn may_consume(job: Job) {
    ready(&job).await;
    let log = hook(|| job.log());
    ready(&log).await;
    let step = || hook(log)();
    (ready(step).await)();
    (ready(step).await)();
}

fn main() {}
