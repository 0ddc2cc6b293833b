//! Assigning `a` does not drop what a closure has left of `b`.
mod probe;
use probe::*;
use unawait::suspend;

struct S {
    x: Noisy,
    y: Noisy,
}

macro_rules! id {
    ($e:expr) => {
        $e
    };
}

#[suspend]
async fn subject() {
    let mut a = S {
        x: Noisy::new("ax"),
        y: Noisy::new("ay"),
    };
    let b = S {
        x: Noisy::new("bx"),
        y: Noisy::new("by"),
    };
    pause().await;
    let c = move || {
        id!(a.x.touch());
        id!(b.x.touch());
    };
    a = S {
        x: Noisy::new("ax2"),
        y: Noisy::new("ay2"),
    };
    pause().await;
    c();
}

fn main() {
    show(subject())
}
