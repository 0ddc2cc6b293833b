//! A closure owns what it would consume in code that it never reaches.
mod probe;
use probe::*;
use unawait::suspend;

struct Job(Noisy);

impl Job {
    fn run(self) {}
}

#[suspend]
#[allow(unreachable_code)]
async fn subject() -> impl FnOnce() {
    let job = Job(Noisy::new("job"));
    later(&job).await;
    || {
        job.0.touch();
        return;
        job.run();
    }
}

fn main() {
    cancel_at_each(|| async { (subject().await)() });
}
