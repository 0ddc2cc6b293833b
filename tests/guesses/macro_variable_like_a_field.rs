//! What looks like a field is a variable, which the macro's block would outlive.
#![allow(warnings)]
use unawait::{suspend, yield_now};

macro_rules! joined {
    ($first:ident . $second:ident) => {
        format!("{}{}", $first, $second)
    };
}

#[suspend]
async fn subject(number: u32) -> String {
    let text = String::from("hello");
    let word = text.as_str();
    joined!(number.word)
}

fn main() {}
