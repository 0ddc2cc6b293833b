//! A macro of the function sees one variable, and is given another of that name.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject() -> usize {
    let mut text = String::from("old");
    text.push('!');
    macro_rules! both {
        ($other:expr) => {
            text.len() * 10 + $other.len()
        };
    }
    let text = String::from("new");
    both!(text) + later(both!(text)).await
}

fn main() {
    cancel_at_each(subject);
}
