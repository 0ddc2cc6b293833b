//! A closure without `move` borrows a variable across an await.
mod probe;
use probe::*;
use std::future::Future;
use unawait::suspend;

async fn retry<F: Future<Output = usize>>(mut attempt: impl FnMut() -> F) -> usize {
    attempt().await + attempt().await
}

#[suspend]
async fn stored(limit: u8) -> u8 {
    let get = || limit;
    pause().await;
    get()
}

#[suspend]
async fn filters(sizes: Vec<u8>, limit: u8) -> Vec<u8> {
    let (extra, mut large) = (later(1).await, Vec::new());
    for size in sizes.iter().filter(|size| **size > limit) {
        large.push(later(*size).await);
    }
    large.extend(Some(1).map(|size| size + extra));
    large
}

#[suspend]
async fn nested(key: Noisy) -> usize {
    retry(|| async { later(key.name().len()).await }).await
}

fn main() {
    cancel_at_each(|| stored(1));
    cancel_at_each(|| filters(vec![1, 2], 1));
    cancel_at_each(|| nested(Noisy::new("key")));
}
