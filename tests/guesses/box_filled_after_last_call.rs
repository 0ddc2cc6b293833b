//! The call seems to be the last, and would free the `Box` that is then filled again.
#![allow(warnings)]
use unawait::{suspend, yield_now};

struct Job(String);
impl Job {
    fn finish(self) {}
}
async fn look(_: &Job) {}
macro_rules! note {
    () => {
        println!("sent")
    };
}

#[suspend]
async fn subject(mut job: Box<Job>) {
    look(&job).await;
    if true {
        job.finish();
        note!();
    }
    *job = Job(String::new());
}

fn main() {}
