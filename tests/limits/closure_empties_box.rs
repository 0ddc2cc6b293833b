//! A closure or a block without `move` moves out of a `Box` that is in the frame.
#![allow(warnings)]
use unawait::suspend;

#[suspend]
async fn run(name: Box<String>) -> String {
    async { *name }.await
}

fn main() {}
