//! A closure or a block without `move` moves out of a `Box` that has been lent before.
#![allow(warnings)]
use unawait::suspend;

#[suspend]
async fn run(name: Box<String>) -> String {
    std::future::ready(&name).await;
    async { *name }.await
}

fn main() {}
