//! A macro moves a variable into an `async` block, as `stream!` does, and a list keeps that block.
mod probe;
use probe::*;
use std::pin::Pin;
use unawait::suspend;

macro_rules! task {
    ($($body:tt)*) => {
        async move { $($body)* }
    };
}

struct Inbox(Noisy);

impl Inbox {
    async fn recv(&mut self) -> usize {
        later(self.0.name().len()).await
    }
}

type Task = Pin<Box<dyn Future<Output = usize>>>;

#[suspend]
async fn subscribe(tasks: &mut Vec<Task>) {
    let mut inbox = Inbox(Noisy::new("inbox"));
    let task = Box::pin(task! { inbox.recv().await });
    tasks.push(task);
    later(tasks.len()).await;
}

fn main() {
    cancel_at_each(|| async {
        let mut tasks = Vec::new();
        subscribe(&mut tasks).await;
        tasks.remove(0).await
    });
}
