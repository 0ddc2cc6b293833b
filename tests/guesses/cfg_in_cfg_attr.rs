//! The closure takes nothing, though it seems to.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject() {
    let x = Noisy::new("x");
    let name = x.name();
    pause().await;
    let c = move || {
        #[cfg_attr(all(), cfg(any()))]
        x.touch();
    };
    println!("{name}");
}

fn main() {
    show(subject())
}
