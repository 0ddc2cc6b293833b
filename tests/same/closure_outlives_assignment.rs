//! Assigning `a` does not drop `b`, which the closure borrows.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! both {
    ($a:expr, $b:ident) => {{
        drop($a);
        $b.touch()
    }};
}

#[suspend]
async fn subject() {
    let mut a = Noisy::new("a");
    let b = Noisy::new("b");
    pause().await;
    let c = || both!(a, b);
    a = Noisy::new("a2");
    pause().await;
    c();
}

fn main() {
    show(subject())
}
