//! A guard in a `move` closure makes it take all of a packed struct.
mod probe;
use probe::*;
use unawait::suspend;

#[repr(Rust, packed(8))]
struct Pair {
    left: Noisy,
    _right: Noisy,
}

#[suspend]
async fn subject(is_wanted: bool) {
    let pair = Pair { left: Noisy::new("left"), _right: Noisy::new("right") };
    later(&pair.left).await;
    let closure = move || match pair {
        Pair { left, .. } if is_wanted => drop(left),
        _ => {}
    };
    closure();
    pause().await;
}

fn main() {
    cancel_at_each(|| subject(true));
}
