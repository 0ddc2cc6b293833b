//! The left side of a `+=` moves a field and returns, before the right has run.
mod probe;
use probe::*;
use std::time::Duration;
use unawait::suspend;

struct Job {
    log: String,
    name: String,
    took: Duration,
}

async fn check(_: &Job) {
    pause().await
}

fn find(_: String, _: &mut Duration) -> Option<&mut Duration> {
    None
}

#[suspend]
async fn subject(job: Job, total: &mut Duration) -> Option<()> {
    check(&job).await;
    drop(job.log);
    *find(job.name, total)? += job.took;
    Some(())
}

fn main() {
    show(subject(
        Job {
            log: "l".into(),
            name: "build".into(),
            took: Duration::from_secs(1),
        },
        &mut Duration::default(),
    ))
}
