//! A `by_ref` gives a value with a destructor, which the machine would drop before the await.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

struct Wrapper(String);

impl Wrapper {
    fn by_ref(&self) -> (Guard<'_>, Option<u8>) {
        (Guard(&self.0), Some(1))
    }
}

#[suspend]
async fn subject(wrapper: Wrapper) {
    if let Some(count) = wrapper.by_ref().1 {
        ready(count).await;
    };
}

fn main() {}
