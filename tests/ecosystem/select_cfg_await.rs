//! An await that a `#[cfg]` removes from a handler does not run.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject() {
    tokio::select! { _ = pause() => {
        #[cfg(feature = "off")]
        later(println!("configured out")).await;
    } }
}

fn main() {
    show(subject())
}
