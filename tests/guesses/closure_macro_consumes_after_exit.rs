//! The closure owns `job` for the macro's sake, though its only method call borrows it.
#![allow(unreachable_code)]
use unawait::suspend;

struct Job(String);

impl Job {
    fn work(&self) {}
}

macro_rules! discard {
    ($value:expr) => {
        drop($value)
    };
}

#[suspend]
async fn subject(job: Job) -> Box<dyn FnOnce(bool)> {
    std::future::ready(&job).await;
    Box::new(|fails| {
        job.work();
        if fails {
            std::process::exit(1);
            discard!(job);
        }
    })
}

fn main() {}
