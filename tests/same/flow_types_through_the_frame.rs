//! A later arm settles the type of a variable that is never in the frame.
mod probe;
use probe::*;
use std::any::type_name_of_val;
use std::cell::Cell;
use unawait::suspend;

macro_rules! run {
    ($($statement:tt)*) => { $($statement)*; };
}

fn size(text: &str) -> usize {
    text.len()
}

fn note<T: Copy>(cell: &Cell<Option<T>>, value: T) -> T {
    cell.set(Some(value));
    value
}

async fn with<T, R>(value: T, change: impl FnOnce(T) -> R) -> R {
    change(later(value).await)
}

#[suspend]
async fn by_iterator(names: Vec<&'static str>, waits: bool) -> &'static str {
    let mut rows = Vec::new();
    if waits {
        for row in rows {
            pause().await;
            size(row);
        }
        ""
    } else {
        rows.push(&names[0]);
        type_name_of_val(&rows)
    }
}

#[suspend]
async fn by_future(names: Vec<&'static str>, waits: bool) -> &'static str {
    let mut rows = Vec::new();
    if waits {
        let rows: Vec<&str> = with(rows, |it| it).await;
        rows[0]
    } else {
        rows.push(&names[0]);
        type_name_of_val(&rows)
    }
}

#[suspend]
async fn by_written_type(names: Vec<&'static str>) -> (&'static str, &'static str) {
    let seen = Cell::new(None);
    let first: &str;
    run!(first = note(&seen, &names[0]));
    (first, type_name_of_val(&seen))
}

fn main() {
    show(by_iterator(vec!["name"], false));
    show(by_future(vec!["name"], false));
    show(by_written_type(vec!["name"]));
}
