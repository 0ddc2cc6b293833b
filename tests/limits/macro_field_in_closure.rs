//! A `move` closure names a field through an unknown macro, and needs its parameter's type.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

macro_rules! length {
    ($text:expr) => {
        $text.len()
    };
}

#[suspend]
async fn run(pair: (String, String)) -> Option<usize> {
    let total = Some("word").map(move |word| word.len() + length!(pair.0));
    pause().await;
    total
}

fn main() {}
