//! A `match` that awaits takes apart an enum with an `impl Drop`.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

enum Job {
    Wait(u32),
    Stop,
}

impl Drop for Job {
    fn drop(&mut self) {}
}

fn next_job() -> Job {
    Job::Wait(1)
}

#[suspend]
async fn run() {
    match next_job() {
        Job::Wait(seconds) => pause().await,
        Job::Stop => {}
    }
}

fn main() {}
