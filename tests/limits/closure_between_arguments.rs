//! A last call has temporaries around a closure, and a later argument changes what that has copied.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Log;

impl Log {
    fn note(&self, text: &str, size: impl Fn(usize) -> usize, count: usize) -> usize {
        size(text.len()) + count
    }
}

#[suspend]
async fn run(log: Log, mut extra: usize) -> usize {
    ready((&log, &extra)).await;
    log.note(&"ab".repeat(2), move |size| size + extra, std::mem::take(&mut extra).to_string().len())
}

fn main() {}
