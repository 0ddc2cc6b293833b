//! An `assert!` only borrows its awaited condition, which the arm would keep too long.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

macro_rules! assert {
    ($guard:expr $(, $message:expr)*) => { if $guard.0.is_empty() { panic!() } };
}

#[suspend]
async fn subject(text: String) {
    assert!(ready(Guard(&text)).await);
    drop(text);
}

fn main() {}
