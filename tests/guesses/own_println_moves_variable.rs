//! A macro with the name of one of std's puts a variable of the frame in a `move` closure.
#![allow(warnings)]
use unawait::{suspend, yield_now};

fn later(_: impl Fn() -> String + 'static) {}
macro_rules! println { ($($tokens:tt)*) => { later(move || format!($($tokens)*)) }; }
macro_rules! vec {
    ($item:expr) => {
        later(move || $item)
    };
}
async fn look(_: &String) {}

#[suspend]
async fn as_argument(name: String) {
    look(&name).await;
    println!("{}", name);
}

#[suspend]
async fn in_braces(name: String) {
    look(&name).await;
    println!("{name}");
}

#[suspend]
async fn as_item(name: String) {
    look(&name).await;
    vec![name.clone()];
}

fn main() {}
