//! `*b = ..` would drop `b.f`, which has been moved.
mod probe;
use probe::*;
use unawait::suspend;

struct S {
    f: Noisy,
    g: Noisy,
}

#[suspend]
async fn subject() {
    let mut b = Box::new(S {
        f: Noisy::new("f"),
        g: Noisy::new("g"),
    });
    let v = b.f;
    pause().await;
    *b = S {
        f: Noisy::new("f2"),
        g: Noisy::new("g2"),
    };
}

fn main() {
    show(subject())
}
