//! An `impl Trait` that may borrow nothing is given a borrow by a macro.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! list {
    ($x:expr) => {
        [$x]
    };
}

#[suspend]
async fn subject(text: &str) -> impl std::fmt::Debug + use<> {
    later(list![text]).await
}

fn main() {
    let text = String::from("hello");
    let forever = run(subject(&text));
    drop(text);
    println!("{forever:?}");
}
