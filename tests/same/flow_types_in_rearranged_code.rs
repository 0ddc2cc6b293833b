//! The first use of a variable gives it its type, in code that the arms have in another form.
mod probe;
use probe::*;
use std::any::type_name_of_val;
use std::cell::Cell;
use unawait::suspend;

fn size(text: &str) -> usize {
    text.len()
}

fn note<T: Copy>(cell: &Cell<Option<T>>, value: T) -> T {
    cell.set(Some(value));
    value
}

struct Named<'a> {
    name: &'a str,
    rest: Noisy,
}

struct Caller;

impl Caller {
    fn call(&self, _: &usize, closure: impl FnOnce(u8)) {
        closure(1)
    }
}

#[suspend]
async fn in_update(names: Vec<&'static str>, old: Named<'static>) -> &'static str {
    let seen = Cell::new(None);
    later((&names, &old.rest)).await;
    drop(Named { name: note(&seen, &names[0]), ..old }.name);
    pause().await;
    type_name_of_val(&seen)
}

#[suspend]
async fn in_guard(names: Vec<&'static str>, pair: (Option<Noisy>, Noisy)) -> &'static str {
    let seen = Cell::new(None);
    later((&names, &pair)).await;
    match pair {
        (None, _right) => _ = seen.get().map(size),
        (Some(_left), _) if seen.replace(Some(&names[0])).is_none() => {}
        _ => {}
    }
    pause().await;
    type_name_of_val(&seen)
}

#[suspend]
async fn in_last_call(names: Vec<&'static str>, caller: Caller) -> &'static str {
    let seen = Cell::new(None);
    later((&names, &caller)).await;
    caller.call(&seen.get().map_or(0, size), |_| seen.set(Some(&names[0])));
    pause().await;
    type_name_of_val(&seen)
}

#[suspend]
async fn in_result(names: Vec<&'static str>, is_early: fn() -> bool) -> impl std::fmt::Debug {
    later(&names).await;
    if (|| is_early())() {
        pause().await;
        let none = None;
        none.map(size);
        return none;
    }
    Some(&names[0])
}

fn main() {
    let (names, rest) = (|| vec!["ann"], Noisy::new("rest"));
    show(in_update(names(), Named { name: "old", rest }));
    show(in_guard(names(), (Some(Noisy::new("left")), Noisy::new("right"))));
    show(in_last_call(names(), Caller));
    show(in_result(names(), || false));
}
