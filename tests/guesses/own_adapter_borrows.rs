//! The machine has only the call that consumes. This `scan` borrows, and this `then` changes a `Copy` value.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

trait Scan {
    fn scan<T>(&self, _: impl Fn(&str) -> T) {}
}

impl Scan for Option<String> {}

trait Then {
    fn then<T>(&mut self, _: impl Fn(&str) -> T) {}
}

impl Then for Option<u8> {}

#[suspend]
async fn borrows(name: Option<String>) -> usize {
    let text = name.as_ref().unwrap();
    ready(()).await;
    name.scan::<String>(|it| it.into());
    text.len()
}

#[suspend]
async fn changes(mut pair: (Option<u8>, String)) {
    ready(&pair).await;
    pair.0.then::<String>(|it| it.into());
}

fn main() {}
