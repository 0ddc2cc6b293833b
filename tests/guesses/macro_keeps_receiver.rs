//! A macro seems only to call a method, but its value is the receiver itself.
use unawait::{suspend, yield_now};

macro_rules! receiver {
    ($name:tt.$method:tt()) => {
        &$name
    };
}

#[suspend]
async fn subject() {
    let mut text = String::from("abc");
    yield_now().await;
    text.push('d');
    let kept = receiver!(text.trim());
    yield_now().await;
    println!("{} {text}", kept.len());
}

fn main() {}
