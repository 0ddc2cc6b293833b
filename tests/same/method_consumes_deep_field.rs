//! A method consumes a field of a field, and a field of a `Box` that the source does not call one.
mod probe;
use probe::*;
use unawait::suspend;

trait Close: Sized {
    fn close(self) {
        println!("close")
    }
}

impl Close for Noisy {}

#[suspend]
async fn deep(nested: ((Noisy, Noisy), Noisy)) {
    nested.0.1.close();
    pause().await;
    nested.1.touch();
}

#[suspend]
async fn boxed() {
    let boxed = later(Box::new((Noisy::new("first"), Noisy::new("second")))).await;
    boxed.0.close();
    pause().await;
}

fn main() {
    cancel_at_each(|| deep(((Noisy::new("a"), Noisy::new("b")), Noisy::new("c"))));
    cancel_at_each(boxed);
}
