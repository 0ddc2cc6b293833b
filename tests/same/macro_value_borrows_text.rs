//! A macro's value borrows a `String` that it only reads.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! id {
    ($a:expr) => {
        $a
    };
}

#[suspend]
async fn subject(s: String) -> usize {
    let w = id!(s.trim());
    later(w.len()).await
}

fn main() {
    show(subject("a".into()));
}
