//! A `println!` hides a `let`, whose value would outlive the variable that it borrows.
#![allow(warnings, semicolon_in_expressions_from_macros)]
use std::future::ready;
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

macro_rules! println {
    ($format:literal, $value:expr) => { let _guard = Guard(&$value); };
}

#[suspend]
async fn subject() {
    {
        let text = String::new();
        ready(&text).await;
        println!("{}", text);
    }
    ready(()).await;
}

fn main() {}
