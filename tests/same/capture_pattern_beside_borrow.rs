//! A closure takes what its patterns name, and only borrows what they do not move.
mod probe;
use probe::*;
use unawait::suspend;

struct Job(Noisy, u32, Noisy);

#[suspend]
async fn owning(job: Job) {
    Some(1).map(move |n| {
        let Job(.., ref last) = job;
        last.touch();
        n
    });
    pause().await;
}

#[suspend]
async fn borrowing(job: Job) {
    async {
        let Job(_, count, _) = job;
        job.0.touch();
        later(count).await
    }
    .await;
    pause().await;
}

fn main() {
    let job = || Job(Noisy::new("first"), 1, Noisy::new("last"));
    cancel_at_each(|| owning(job()));
    cancel_at_each(|| borrowing(job()));
}
