//! A `json!` that is not serde's hides a `break`, which skips the `drop`. A `?` beside it changes nothing.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! json {
    ($is_done:expr) => { if $is_done { break } };
}

#[suspend]
async fn subject(text: String, is_done: Option<bool>) -> Option<()> {
    ready(&text).await;
    loop {
        let () = json!(is_done?);
        drop(text);
        break;
    }
    ready(None).await
}

fn main() {}
