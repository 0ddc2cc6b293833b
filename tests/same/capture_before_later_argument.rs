//! A closure in a last call captures before a later argument assigns.
mod probe;
use probe::*;
use unawait::suspend;

struct Worker(String);

impl Worker {
    fn run(self, then: impl FnOnce(u8) -> String, _: ()) -> String {
        then(1)
    }
}

async fn check(_: &String, _: &Worker) {
    pause().await
}

#[suspend]
async fn subject(mut text: String, worker: Worker) -> (String, String) {
    check(&text, &worker).await;
    let old = worker.run(move |_| text, text = String::from("new"));
    (old, text)
}

fn main() {
    show(subject("old".into(), Worker("w".into())))
}
