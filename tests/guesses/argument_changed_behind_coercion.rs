//! A coercion reads the old `rest`, which the machine would find only after it has changed.
#![allow(warnings)]
use unawait::{suspend, yield_now};

async fn next_word(_: &mut &str) -> usize {
    2
}
fn record(_: &str, _: usize) {}

#[suspend]
async fn subject(mut rest: &str) {
    record(&rest, next_word(&mut rest).await);
}

fn main() {}
