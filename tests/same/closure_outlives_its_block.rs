//! The assignment frees what is left of `pair`, and not `range`, which the closure has borrowed.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject(mut pair: (Noisy, Noisy)) -> u64 {
    let range = 0..5;
    pause().await;
    let closure = || {
        let (text, ..) = pair;
        let std::ops::Range { end, .. } = range;
        text.touch();
        end
    };
    pair = (Noisy::new("c"), Noisy::new("d"));
    pause().await;
    pair.0.touch();
    closure()
}

fn main() {
    cancel_at_each(|| subject((Noisy::new("a"), Noisy::new("b"))));
}
