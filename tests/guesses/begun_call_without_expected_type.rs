//! The call is begun in a block, where it is expected to have no type. So it makes `seen` borrow from `names`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Seen<T>(std::cell::Cell<Option<T>>);

impl<T: Copy> Seen<T> {
    fn note(&self, value: T, _: u8) -> T {
        self.0.set(Some(value));
        value
    }
}

fn show(_: &str) {}

#[suspend]
async fn subject(names: Vec<&'static str>) -> bool {
    let seen = Seen(Default::default());
    show(seen.note(&names[0], ready(1).await));
    drop(names);
    seen.0.get().is_some()
}

fn main() {}
