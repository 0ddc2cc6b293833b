//! What `iter()` gives is no `Iterator`, so its `count` may leave it to be dropped after the await.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Store;
struct Cursor;

impl Store {
    fn iter(&self) -> Cursor {
        Cursor
    }
}

impl Cursor {
    fn count(&self) -> usize {
        3
    }
}

#[suspend]
async fn run(store: Store) -> usize {
    ready(store.iter().count()).await
}

fn main() {}
