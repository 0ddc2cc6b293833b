//! A tail wraps a future that borrows a variable of its block. No temporary is left to outlive that.
mod probe;
use probe::*;
use std::future::Future;
use unawait::suspend;

async fn load(store: &Noisy) -> usize {
    later(store).await.name().len()
}

trait Adapt: Future + Sized {
    async fn map<T>(self, change: impl FnOnce(Self::Output) -> T) -> T {
        change(self.await)
    }
}

impl<F: Future> Adapt for F {}

#[suspend]
async fn subject() -> usize {
    let store = later(Noisy::new("store")).await;
    match load(&store).map(Some).await {
        Some(size) => later(size).await,
        None => 0,
    }
}

fn main() {
    cancel_at_each(subject);
}
