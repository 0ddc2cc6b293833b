//! A macro seems only to call a method, but takes the call apart and measures the receiver.
use unawait::{suspend, yield_now};

macro_rules! measured {
    ($name:ident.$method:ident()) => {
        (size_of_val(&$name), $name.$method())
    };
}

#[suspend]
async fn subject() {
    let text = String::from("abc");
    yield_now().await;
    let sizes = measured!(text.len());
    println!("{sizes:?} {text}");
}

fn main() {}
