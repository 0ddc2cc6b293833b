//! rustc gives the closure all of the wrapper, whose `Deref` leads to the field that moves.
#![allow(warnings)]
use unawait::{suspend, yield_now};

struct Inner {
    name: String,
}
struct Wrapper {
    inner: Inner,
}
impl std::ops::Deref for Wrapper {
    type Target = Inner;
    fn deref(&self) -> &Inner {
        &self.inner
    }
}
async fn look(_: &Wrapper) {}

#[suspend]
async fn subject(wrapper: Wrapper) -> Box<dyn FnOnce()> {
    look(&wrapper).await;
    Box::new(|| {
        println!("{}", wrapper.name);
        drop(wrapper.inner)
    })
}

fn main() {}
