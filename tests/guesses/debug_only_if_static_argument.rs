//! A `mut` argument gets a shorter borrow than the `'static` that its `Debug` needs.
#![allow(warnings)]
use unawait::{suspend, yield_now};

struct Name<'a>(&'a str);
impl std::fmt::Debug for Name<'static> {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(())
    }
}

#[suspend]
async fn subject(mut name: Name<'static>) -> usize {
    let text = String::new();
    name = Name(&text);
    yield_now().await;
    name.0.len()
}

fn main() {}
