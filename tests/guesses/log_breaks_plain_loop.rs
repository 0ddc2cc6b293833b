//! A log line hides a `break`, in a loop without an await, that skips the `drop`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

macro_rules! info {
    ($text:literal) => { if std::hint::black_box(true) { break } };
}

#[suspend]
async fn subject(text: String) {
    let guard = Guard(&text);
    ready(&guard).await;
    loop {
        info!("once");
        drop(guard);
        break;
    }
    ready(()).await;
}

fn main() {}
