//! rustc infers an `Option<&String>`. The arms have the `else` first, which would make it an
//! `Option<&str>`, and the `clone` a mere copy of the reference.
#![allow(warnings)]
use unawait::{block_on, suspend, yield_now};

fn show(_: &str) {}

#[suspend]
async fn subject(first: bool) {
    let mut text = String::from("a text on the heap");
    let mut best = None;
    if first {
        yield_now().await;
        best = Some(&text);
    } else if let Some(best) = best {
        show(best);
    }
    let copy = best.unwrap().clone();
    text = String::new();
    println!("{copy}{text}");
}

fn main() {
    block_on(subject(true));
}
