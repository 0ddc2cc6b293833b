//! The number that chose a side of the `|` changes before the rest is dropped.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject() {
    let mut t = ((1, Noisy::new("a"), Noisy::new("b")),);
    t.0.1.touch();
    pause().await;
    let ((ref mut n @ 1, x, _) | (ref mut n, _, x),) = t;
    *n = 2;
}

fn main() {
    show(subject())
}
