//! rustc infers an `Option<&String>` from code that cannot be reached, and that the arms lack.
use unawait::{block_on, suspend, yield_now};
fn show(_: &str) {}
#[suspend]
async fn subject(first: bool) {
    let mut text = String::from("a text on the heap");
    let mut best = None;
    if first {
        yield_now().await;
        return;
        best = Some(&text);
    }
    if let Some(best) = best {
        show(best);
    }
    best = Some(&text);
    let copy = best.unwrap().clone();
    yield_now().await;
    text = String::new();
    println!("{copy}{text}");
}
fn main() {
    block_on(subject(false));
}
