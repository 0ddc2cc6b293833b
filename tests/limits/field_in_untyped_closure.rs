//! A `move` closure names a field of a variable in the frame, and needs its parameter's type.
#![allow(warnings)]
use unawait::suspend;

async fn send(_text: &str) {}

#[suspend]
async fn run(pair: (String, String)) -> Option<usize> {
    send(&pair.1).await;
    Some("word").map(move |word| word.len() + pair.0.len())
}

fn main() {}
