//! The closure takes nothing, since its macro throws the name away.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! ignore {
    ($($t:tt)*) => {
        ()
    };
}

fn apply(f: impl FnOnce(u32)) {
    f(1);
    println!("applied")
}

#[suspend]
async fn subject() {
    let v = Noisy::new("v");
    v.touch();
    pause().await;
    apply(move |n| ignore!(v, n));
}

fn main() {
    show(subject())
}
