//! An outer macro calls one that the function has defined again.
#![allow(warnings)]
use unawait::{suspend, yield_now};

macro_rules! convert {
    ($text:expr) => {
        $text.as_str()
    };
}
macro_rules! get {
    ($text:expr) => {
        convert!($text)
    };
}

#[suspend]
async fn subject(text: &String) {
    {
        macro_rules! convert {
            ($text:expr) => {
                $text.to_uppercase()
            };
        }
        let converted = get!(text);
        yield_now().await;
        println!("{converted}");
    }
}

fn main() {}
