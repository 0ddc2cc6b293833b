//! An imported `vec!` evaluates its awaited argument before the one to the left of it.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! backwards {
    ($first:expr, $second:expr) => {{
        let second = $second;
        Vec::from([$first, second])
    }};
}
use backwards as vec;

#[suspend]
async fn subject() -> Vec<u32> {
    vec![mark("first", 1), later(mark("second", 2)).await]
}

fn main() {
    show(subject())
}
