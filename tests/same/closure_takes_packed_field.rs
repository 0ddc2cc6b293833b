//! A `move` closure takes one field of a packed struct that stays in the frame.
mod probe;
use probe::*;
use unawait::suspend;

#[repr(C, packed)]
struct Pair {
    first: Noisy,
    second: Noisy,
}

#[suspend]
async fn subject() {
    let pair = Pair {
        first: Noisy::new("first"),
        second: Noisy::new("second"),
    };
    later(&pair).await;
    let finish = move || drop(pair.first);
    pause().await;
    finish();
}

fn main() {
    cancel_at_each(subject);
}
