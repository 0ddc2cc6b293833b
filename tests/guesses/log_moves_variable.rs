//! A macro that looks like a log line keeps its argument in a closure, which outlives the frame.
use std::future::ready;
use unawait::suspend;

fn defer(_: impl Fn() -> String + 'static) {}

macro_rules! info {
    ($format:literal, $value:expr) => {
        defer(move || format!($format, $value))
    };
}

#[suspend]
async fn subject(name: String) {
    ready(&name).await;
    info!("{}", name);
}

fn main() {
    drop(subject(String::new()));
}
