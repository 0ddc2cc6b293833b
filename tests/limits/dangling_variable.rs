//! A variable that is not read again points to something that is gone at a later await.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

fn first_word(text: &str) -> &str {
    text
}

#[suspend]
async fn run() {
    let word = first_word(&String::from("hello"));
    pause().await;
}

fn main() {}
