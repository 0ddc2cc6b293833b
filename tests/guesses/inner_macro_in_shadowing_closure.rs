//! The function's own macro means the outer `name`, and is called in a closure that has another.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

#[suspend]
async fn subject(name: String) -> usize {
    macro_rules! size {
        () => { name.len() };
    }
    ready(()).await;
    (|name: String| size!() + name.len())(String::new())
}

fn main() {}
