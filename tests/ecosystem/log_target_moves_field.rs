//! `info!` evaluates its target and its message in an order of its own.
mod probe;
use probe::*;
use unawait::suspend;

struct Job {
    a: String,
    b: String,
}

async fn check(_: &Job) {
    pause().await
}

fn shout(text: String) -> String {
    text.to_uppercase()
}

#[suspend]
async fn subject(job: Job) {
    check(&job).await;
    log::info!(target: &shout(job.a), "{}", shout(job.b));
}

fn main() {
    log::set_max_level(log::LevelFilter::Info);
    show(subject(Job {
        a: "a".into(),
        b: "b".into(),
    }))
}
