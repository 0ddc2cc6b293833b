//! Only code after the `todo!` makes `label` a `&String`, whose clone would borrow nothing.
#![allow(warnings)]
use unawait::{suspend, yield_now};

static EMPTY: String = String::new();

#[suspend]
async fn subject(is_first: bool, text: Box<String>) {
    let inner: &String = &text;
    let label = if is_first {
        yield_now().await;
        todo!();
        &EMPTY
    } else {
        &inner
    };
    let copy = label.clone();
    yield_now().await;
    drop(text);
    println!("{copy}");
}

fn main() {}
