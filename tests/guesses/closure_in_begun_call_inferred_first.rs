//! The arm has the arguments in a tuple, where the closure is inferred first. So `seen` borrows from `names`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Log;

impl Log {
    fn note(&self, _: u8, closure: impl FnOnce(), _: ()) {
        closure()
    }
}

fn show(_: &str) {}

fn get<T: Copy>(cell: &std::cell::Cell<Option<T>>) -> T {
    cell.get().unwrap()
}

#[suspend]
async fn subject(log: &Log, names: Vec<&'static str>) -> bool {
    ready(&names).await;
    let seen = std::cell::Cell::new(None);
    let (first, cell) = (&names[0], &seen);
    log.note(ready(1).await, move || cell.set(Some(first)), if false { let it = get(&seen); show(it) });
    drop(names);
    seen.get().is_some()
}

fn main() {}
