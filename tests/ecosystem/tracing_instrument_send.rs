//! Under `#[instrument]`, a function that moves a field out of its argument is still `Send`.
mod probe;
use probe::*;
use tracing::instrument;
use unawait::suspend;

struct Pair {
    first: String,
    second: String,
}

#[suspend]
#[instrument(skip_all)]
async fn subject(pair: Pair) -> usize {
    drop(pair.first);
    pause().await;
    pair.second.len()
}

fn sendable<F: Send>(future: F) -> F {
    future
}

fn main() {
    let (first, second) = ("one".to_owned(), "three".to_owned());
    show(sendable(subject(Pair { first, second })));
}
