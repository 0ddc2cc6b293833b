//! A macro binds a variable under the name of a function that is called later.
#![allow(warnings)]
use unawait::{suspend, yield_now};

fn label(text: &str) -> &str {
    text
}
macro_rules! bind {
    ($name:ident, $value:expr) => {
        let $name = $value;
    };
}
macro_rules! named {
    ($name:ident) => {
        $name
    };
}

#[suspend]
async fn as_a_statement() {
    bind!(label, str::to_uppercase);
    yield_now().await;
    label("text");
}

#[suspend]
async fn as_a_pattern() {
    let named!(label) = str::to_uppercase;
    yield_now().await;
    label("text");
}

fn main() {}
