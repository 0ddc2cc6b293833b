//! A last call has its closure in both branches, and only one learns its type from what follows.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

#[suspend]
async fn run(text: &str) -> Result<Vec<u8>, std::num::ParseIntError> {
    ready(words(text).map(|word| Some(word.parse())).flatten().collect()).await
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ')
}

fn main() {}
