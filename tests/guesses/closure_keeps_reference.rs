//! `to_owned` seems to give a `String`. The returned closure would point to the variable in the frame.
use unawait::suspend;

struct Job(String);

impl Job {
    fn run(self, extra: usize) -> usize {
        self.0.len() + extra
    }
}

#[suspend]
async fn subject(name: &&'static str, job: Job) -> Box<dyn FnOnce() -> usize> {
    let name = name.to_owned();
    std::future::ready((&name, &job)).await;
    Box::new(|| job.run(name.len()))
}

fn main() {
    drop(subject(&"name", Job(String::new())));
}
