//! A `move` closure that names a field through an `Arc` or a `Box` takes all of that.
mod probe;
use probe::*;
use std::sync::Arc;
use unawait::suspend;

#[derive(Debug)]
struct Config {
    limit: usize,
    name: Noisy,
}

#[suspend]
async fn subject(shared: Arc<Config>, boxed: Box<Config>) -> usize {
    let copy = Arc::clone(&shared);
    later((&shared, &copy, &boxed)).await;
    let first: usize = ["a"].iter().map(move |it| it.len() + shared.limit).sum();
    let second: usize = ["b"].iter().map(move |it| it.len() + copy.limit).sum();
    let third = Some("c").map(move |it| it.len() + boxed.name.name().len());
    later(first + second + third.unwrap()).await
}

fn main() {
    let config = |name| Config {
        limit: 1,
        name: Noisy::new(name),
    };
    cancel_at_each(|| subject(Arc::new(config("shared")), Box::new(config("boxed"))));
}
