//! After a write through `other`, the first side of the `|` would match in place of the second.
#![allow(warnings)]
use unawait::{suspend, yield_now};

async fn look<T>(_: &T) {}

#[suspend]
async fn subject(mut pair: Option<(Option<String>, Option<String>)>) {
    look(&pair).await;
    if let Some((Some(text), ref mut other) | (ref mut other, Some(text))) = pair {
        *other = Some(String::new());
        drop(text);
    }
    yield_now().await;
}

fn main() {}
