//! Before 2024, `into_iter` on a boxed slice borrows it.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject(names: Box<[Noisy]>) -> usize {
    pause().await;
    let count = names.into_iter().count();
    later(count).await
}

fn main() {
    cancel_at_each(|| subject(Box::new([Noisy::new("a"), Noisy::new("b")])));
}
