//! A log macro keeps its second argument in a `move` closure, which would point into the frame.
#![allow(warnings)]
use unawait::{suspend, yield_now};

fn keep(_: impl Fn() -> String + 'static) {}
async fn look(_: &String) {}
macro_rules! info {
    ($format:literal, $first:expr, $second:expr) => {{
        let first = $first.to_string();
        keep(move || format!($format, first, $second))
    }};
}

#[suspend]
async fn subject(first: String, second: String) {
    look(&first).await;
    look(&second).await;
    info!("{} {}", first, second);
}

fn main() {}
