//! In its block the macro is expected to have no type, and so makes `seen` borrow from `names`.
use std::cell::Cell;
use std::future::ready;
use unawait::suspend;

fn show(_: &str) {}

fn note<T: Copy>(cell: &Cell<Option<T>>, value: T) -> T {
    cell.set(Some(value));
    value
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

#[suspend]
async fn subject(names: Vec<&'static str>) {
    let seen = Cell::new(None);
    show(same!(note(&seen, &names[0])));
    drop(names);
    ready(()).await;
    println!("{seen:?}");
}

fn main() {}
