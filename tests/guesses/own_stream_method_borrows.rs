//! A `buffered` that only borrows leaves its receiver to be dropped after the await.
#![allow(warnings)]
use std::future::{Ready, ready};
use unawait::suspend;

struct Rows(Vec<u8>);

impl Rows {
    fn buffered(&self, count: usize) -> Ready<usize> {
        ready(count)
    }
}

fn rows() -> Rows {
    Rows(Vec::new())
}

#[suspend]
async fn subject() -> usize {
    rows().buffered(2).await
}

fn main() {}
