//! The `pin!` of std and of tokio and `pin_mut!` drop the future at the end of its scope.
mod probe;
use probe::*;
use tokio::pin;
use unawait::suspend;

async fn hold(value: Noisy) -> usize {
    pause().await;
    value.name().len()
}

#[suspend]
async fn subject() -> usize {
    let (a, b, c) = (
        hold(Noisy::new("a")),
        hold(Noisy::new("b")),
        hold(Noisy::new("c")),
    );
    let _between = Noisy::new("between");
    futures::pin_mut!(c, a);
    pin!(b);
    tokio::pin! {
        let d = hold(Noisy::new("d"));
        let _unpolled = hold(Noisy::new("unpolled"));
    }
    let mut e = std::pin::pin!(hold(Noisy::new("e")));
    println!("{:?}", futures::poll!(e.as_mut()));
    a.await + b.as_mut().await + (&mut c).await + d.await + e.await
}

fn main() {
    cancel_at_each(subject);
}
