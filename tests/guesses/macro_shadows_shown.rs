//! The check would borrow the new `view`, and inspection show the old one, which dangles.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! declare {
    ($name:ident) => { let $name = 0; };
}

#[suspend]
async fn subject(text: String) {
    let cell = std::cell::Cell::new("");
    let alias = &cell;
    cell.set(&text);
    let view: &str = alias.get();
    ready(&view).await;
    declare!(view);
    drop(text);
    ready(()).await;
}

fn main() {}
