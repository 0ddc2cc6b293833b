//! A macro assigns a variable that has no value to hand over.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject() {
    let x = Noisy::new("first of that name");
    let mut x = Noisy::new("a");
    macro_rules! reset {
        () => {
            x = Noisy::new("b")
        };
    }
    drop(x);
    pause().await;
    reset!();
}

fn main() {
    show(subject())
}
