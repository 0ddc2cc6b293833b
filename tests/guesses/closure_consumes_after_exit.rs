//! The closure owns `job`, though rustc reports no move in code that cannot be reached.
#![allow(unreachable_code)]
use unawait::suspend;

struct Job(String);

impl Job {
    fn work(self) {}
}

#[suspend]
async fn subject(job: Job) -> [impl FnOnce(); 1] {
    std::future::ready(&job).await;
    [|| {
        println!("{}", job.0);
        std::process::exit(1);
        job.work()
    }]
}

fn main() {}
