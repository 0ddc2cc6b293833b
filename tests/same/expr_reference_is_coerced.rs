//! `show(&make())` coerces the reference, and never the value behind it.
mod probe;
use probe::*;
use std::cell::RefCell;
use std::fmt::Debug;
use unawait::suspend;

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

fn boxed(name: &str) -> Box<Noisy> {
    Box::new(Noisy::new(name))
}

fn touch(value: &Noisy) {
    value.touch();
}

async fn touch_later(value: &Noisy) {
    later(value).await.touch();
}

fn advance(cursor: &mut &[u8]) {
    *cursor = &cursor[1..];
}

async fn advance_later(cursor: &mut &[u8]) {
    advance(later(cursor).await);
}

struct Holder<T>(T, Noisy);

impl<T> Holder<T> {
    fn value(self) -> T {
        self.0
    }

    fn value_with(self, _: &str) -> T {
        self.0
    }
}

#[suspend]
async fn through_deref(cell: &RefCell<Noisy>) {
    touch_later(&cell.borrow()).await;
    touch_later(&boxed("temporary")).await;
    touch(&later(Noisy::new("output")).await);
    touch(&same!(boxed("macro")));
    let [last, begun] = ["last", "begun"].map(|name| Holder(boxed(name), Noisy::new("rest")));
    later((&last, &begun)).await;
    touch(&last.value());
    touch(&begun.value_with(later("").await));
}

#[suspend]
async fn changes_no_copy() -> Option<usize> {
    let mut cursors = [&b"abcdef"[..]];
    advance_later(&mut cursors.last_mut().unwrap()).await;
    // An await and a `?` are a `match`, whose value rustc does coerce. So these change a copy.
    advance(&mut later(&mut cursors[0]).await);
    advance_later(&mut later(&mut cursors[0]).await).await;
    advance_later(&mut cursors.last_mut()?).await;
    let holder = Holder(&mut cursors[0], Noisy::new("holder"));
    later(&holder).await;
    advance(&mut holder.value());
    Some(cursors[0].len())
}

#[suspend]
async fn fields(text: &String, is_first: bool) -> String {
    let (lent, owned) = (Holder(text, Noisy::new("lent")), Holder(boxed("owned"), Noisy::new("rest")));
    later((&lent, &owned)).await;
    let (text, value): (&str, Box<dyn Debug>) = (lent.0, owned.0);
    let chosen = if is_first { Box::new(later(1).await) as Box<dyn Debug> } else { value };
    let slot = later(vec![Some(1)].first_mut().unwrap_or(&mut None)).await.is_some();
    format!("{text} {chosen:?} {slot}")
}

fn main() {
    let (cell, text) = (RefCell::new(Noisy::new("cell")), String::from("text"));
    cancel_at_each(|| through_deref(&cell));
    cancel_at_each(changes_no_copy);
    cancel_at_each(|| fields(&text, true));
    cancel_at_each(|| fields(&text, false));
}
