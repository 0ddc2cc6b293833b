//! A macro calls functions of the user's that have the names of the machine's helpers.
mod probe;
use probe::*;
use unawait::suspend;

fn moved<T>(value: T) -> T {
    mark("moved", value)
}

fn first<T>(value: T, _: u8) -> T {
    mark("first", value)
}

macro_rules! hand_on {
    ($value:expr) => {{
        pause().await;
        first(moved($value), 1)
    }};
}

#[suspend]
async fn subject() {
    let (one, other) = (Noisy::new("one"), Noisy::new("other"));
    let kept = hand_on!(one);
    let both = hand_on!((kept, other));
    later(&both).await;
}

fn main() {
    cancel_at_each(subject);
}
