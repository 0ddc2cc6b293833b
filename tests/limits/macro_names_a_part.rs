//! An unknown macro consumes one field of a variable whose other field is used too.
#![allow(warnings)]
use unawait::suspend;

macro_rules! send {
    ($text:expr) => {
        drop($text)
    };
}

#[suspend]
async fn run(pair: (String, String)) -> String {
    send!(pair.0);
    pair.1
}

fn main() {}
