//! The type of a `let` without a value decides a coercion, and the width of a number.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject() -> (usize, usize) {
    let text = String::from("text");
    let (view, count): (&str, u8);
    view = &text;
    count = 1;
    later((&view, &count)).await;
    (size_of_val(&view), size_of_val(&count))
}

fn main() {
    cancel_at_each(subject);
}
