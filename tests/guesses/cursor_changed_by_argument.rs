//! rustc follows `input` to its text before `word` advances it. The machine would do so afterwards.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

async fn word(input: &mut &str) -> usize {
    *input = &input[1..];
    ready(1).await
}

fn token(text: &str, length: usize) -> usize {
    text.len() - length
}

#[suspend]
async fn coerced(input: &mut &str) -> usize {
    token(input, word(input).await)
}

#[suspend]
async fn indexed(input: &mut &str) -> usize {
    input[..word(input).await].len()
}

fn main() {}
