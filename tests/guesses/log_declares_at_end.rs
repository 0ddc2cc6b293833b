//! A macro that looks like a log line declares a variable, at the end of a block that awaits.
#![allow(semicolon_in_expressions_from_macros)]
use std::future::ready;
use unawait::suspend;

struct Span<'a>(&'a str);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

macro_rules! info {
    ($format:literal, $value:expr) => {
        let _span = Span(&$value);
    };
}

#[suspend]
async fn subject() {
    {
        let text = String::from("on the heap");
        ready(&text).await;
        info!("{}", text);
    }
    ready(()).await;
}

fn main() {
    drop(subject());
}
