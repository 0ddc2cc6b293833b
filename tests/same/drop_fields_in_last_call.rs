//! A closure and a later argument of a last call each move a field.
mod probe;
use probe::*;
use unawait::suspend;

struct Job {
    a: String,
    b: String,
}

struct Worker(String);

impl Worker {
    fn run(self, then: impl FnOnce(u8) -> String, b: String) -> String {
        drop(b);
        then(1)
    }
}

async fn check(_: &Job, _: &Worker) {
    pause().await
}

#[suspend]
async fn subject(job: Job, worker: Worker) -> String {
    check(&job, &worker).await;
    worker.run(|_| job.a, job.b)
}

fn main() {
    show(subject(
        Job {
            a: "a".into(),
            b: "b".into(),
        },
        Worker("w".into()),
    ))
}
