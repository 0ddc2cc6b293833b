//! The macro binds a variable that the machine would not keep across the await.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

macro_rules! named {
    ($name:ident) => { $name };
}

#[suspend]
async fn subject(text: String) {
    let named!(_guard) = Guard(&text);
    ready(()).await;
}

fn main() {}
