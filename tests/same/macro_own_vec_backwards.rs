//! A `vec!` of the user's own moves two fields, the last first.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! vec {
    ($a:expr, $b:expr) => {{
        let b = $b;
        Vec::from([$a, b])
    }};
}

struct Job {
    a: String,
    b: String,
}

async fn check(_: &Job) {
    pause().await
}

#[suspend]
async fn subject(job: Job) -> Vec<String> {
    check(&job).await;
    vec![job.a, job.b]
}

fn main() {
    show(subject(Job {
        a: "a".into(),
        b: "b".into(),
    }))
}
