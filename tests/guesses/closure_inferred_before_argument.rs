//! In its block the closure is inferred first, and makes `last` borrow from `names`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

fn retry(_: impl Fn(), _: usize) {}

fn size(text: &str) -> usize {
    text.len()
}

#[suspend]
async fn subject(names: Vec<&'static str>) {
    let last = std::cell::Cell::new(None);
    ready(&names).await;
    retry(|| last.set(Some(&names[1])), if let Some(it) = last.get() { size(it) } else { 0 });
    drop(names);
    ready(()).await;
    println!("{last:?}");
}

fn main() {}
