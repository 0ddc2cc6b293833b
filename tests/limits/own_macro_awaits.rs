//! A macro of the crate's own has a name of std's, and does something before its argument awaits.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! println {
    ($($text:tt)*) => {{
        std::print!("> ");
        std::println!($($text)*)
    }};
}

macro_rules! matches {
    ($value:expr, $text:expr) => {
        $value.contains($text)
    };
}

#[suspend]
async fn prints() {
    println!("{}", ready(1).await);
}

#[suspend]
async fn searches() -> bool {
    matches!(ready("haystack").await, "hay")
}

fn main() {}
