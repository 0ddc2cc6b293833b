//! If `later` panics, the closure drops `token`. The machine would not have made it yet.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Log;

impl Log {
    fn note(&self, _: &str, _: impl FnOnce(usize), _: &str) {}
}

fn later() -> String {
    panic!()
}

#[suspend]
async fn subject(log: Log, token: impl Sized) {
    ready((&log, &token)).await;
    log.note(&"ab".repeat(2), |_| drop(token), &later());
}

fn main() {}
