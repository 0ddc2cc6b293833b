//! The arms would infer an `Option<&str>`, in a function whose closure has a type in each copy.
use unawait::{block_on, suspend, yield_now};

fn show(_: &str) {}

#[suspend]
async fn subject(first: bool) {
    let mut text = String::from("a text on the heap");
    let mut best = None;
    if first {
        yield_now().await;
        best = Some(&text);
        println!("{:?}", best.map(|it| it.len()));
    } else if let Some(best) = best {
        show(best);
    }
    let copy = best.unwrap().clone();
    text = String::new();
    println!("{copy}{text}");
}

fn main() {
    block_on(subject(true));
}
