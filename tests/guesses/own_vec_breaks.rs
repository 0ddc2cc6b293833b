//! A `vec!` that is not std's hides a `break`, which skips the `drop`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! vec {
    ($($is_done:expr)?) => { $(if $is_done == () { break })? };
}

#[suspend]
async fn subject(text: String) {
    ready(&text).await;
    loop {
        let _list = vec![()];
        drop(text);
        break;
    }
    ready(()).await;
}

fn main() {}
