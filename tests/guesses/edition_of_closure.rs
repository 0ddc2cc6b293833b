//! The closure takes one field, though the attribute names 2018.
mod probe;
use probe::*;
use unawait::suspend;

struct S {
    a: Noisy,
    b: Noisy,
}

#[suspend(edition = 2018)]
async fn subject() {
    let s = S {
        a: Noisy::new("a"),
        b: Noisy::new("b"),
    };
    let name = s.b.name();
    pause().await;
    let c = move || s.a.touch();
    println!("{name}");
}

fn main() {
    show(subject())
}
