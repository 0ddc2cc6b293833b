//! rustc gives the closure all of the `Box`, which then outlives the frame.
#![allow(warnings)]
use unawait::{suspend, yield_now};

enum Kind {
    Fast,
}
struct Job {
    kind: Kind,
    id: u64,
}
fn run(_: Kind, _: u64) {}
async fn load() -> Box<Job> {
    Box::new(Job {
        kind: Kind::Fast,
        id: 7,
    })
}
async fn look(_: &Job) {}

#[suspend]
async fn subject() -> Box<dyn FnOnce()> {
    let job = load().await;
    look(&job).await;
    Box::new(|| run(job.kind, job.id))
}

fn main() {}
