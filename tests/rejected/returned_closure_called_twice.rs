//! E0525: a closure that consumes a variable is returned under a trait that needs an `Fn`.
use unawait::suspend;

trait Handler {}

impl<F: Fn()> Handler for F {}

struct Job(String);

impl Job {
    fn run(self) {}
}

fn logged<F>(handler: F) -> F {
    handler
}

#[suspend]
async fn subject(job: Job) -> impl Handler {
    std::future::ready(&job).await;
    logged(|| job.run())
}

fn main() {}
