//! Code that cannot be reached makes `address` a raw pointer. As a reference it would dangle.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

#[suspend]
async fn from_dead_code(is_first: bool) -> bool {
    let text = String::from("a text on the heap");
    ready(&text).await;
    let address = if is_first {
        ready(()).await;
        todo!();
        std::ptr::null::<String>()
    } else {
        &text
    };
    drop(text);
    format!("{address:?}").starts_with("0x")
}

fn main() {}
