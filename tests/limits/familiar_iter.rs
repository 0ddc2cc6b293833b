//! A variable that `iter()` has made is no `Iterator`, and has a method called `count`.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

struct Table;
struct Cursor(String);

impl Table {
    fn iter(&self) -> Cursor {
        Cursor(String::new())
    }
}

impl Cursor {
    fn count(&self) -> usize {
        self.0.len()
    }
}

#[suspend]
async fn run(table: Table) -> usize {
    let cursor = table.iter();
    let count = cursor.count();
    pause().await;
    count
}

fn main() {}
