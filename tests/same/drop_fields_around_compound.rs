//! Each side of an overloaded `+=` moves a field, and the left comes first.
mod probe;
use probe::*;
use std::{collections::HashMap, time::Duration};
use unawait::suspend;

struct Job {
    name: String,
    took: Duration,
}

async fn check(_: &Job) {
    pause().await
}

#[suspend]
async fn subject(job: Job) -> HashMap<String, Duration> {
    check(&job).await;
    let mut totals: HashMap<String, Duration> = HashMap::new();
    *totals.entry(job.name).or_default() += job.took.mul_f32(2.0);
    totals
}

fn main() {
    show(subject(Job {
        name: "build".into(),
        took: Duration::from_secs(1),
    }))
}
