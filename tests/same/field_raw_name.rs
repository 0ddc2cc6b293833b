//! `b.r#f` is `b.f`, so assigning it does not drop what has been moved out.
mod probe;
use probe::*;
use unawait::suspend;

struct S {
    f: Noisy,
    g: Noisy,
}

#[suspend]
async fn subject() {
    let mut b = S {
        f: Noisy::new("f"),
        g: Noisy::new("g"),
    };
    let v = b.f;
    pause().await;
    b.r#f = Noisy::new("f2");
}

fn main() {
    show(subject())
}
