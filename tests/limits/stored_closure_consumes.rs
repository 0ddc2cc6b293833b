//! A closure without `move` consumes a lent variable by a method, and is kept before it is handed on.
use unawait::suspend;

struct Job(String);

impl Job {
    fn work(self) -> String {
        self.0
    }
}

fn launch(task: impl FnOnce() -> String) -> String {
    task()
}

#[suspend]
async fn run(job: Job) -> String {
    std::future::ready(&job).await;
    let task = || job.work();
    launch(task)
}

fn main() {}
