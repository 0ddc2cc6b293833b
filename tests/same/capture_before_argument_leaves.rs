//! A closure in a last call has its capture when a later argument jumps away.
mod probe;
use probe::*;
use unawait::suspend;

struct Worker(String);

impl Worker {
    fn run(self, then: impl FnOnce(u8), _: usize) {
        then(1)
    }
}

struct Guard<'a>(&'a str);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        println!("{:?}", self.0.as_bytes())
    }
}

async fn check(_: &Guard<'_>, _: &Worker) {
    pause().await
}

#[suspend]
async fn subject(worker: Worker, limit: Option<usize>) {
    let text = String::from("hello");
    let guard = Guard(&text);
    check(&guard, &worker).await;
    'send: {
        worker.run(
            move |_| drop(guard),
            match limit {
                Some(n) => n,
                None => break 'send,
            },
        );
    }
    drop(text);
}

fn main() {
    show(subject(Worker("w".into()), None))
}
