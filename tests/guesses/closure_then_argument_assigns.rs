//! The closure takes a field in dead code, and the next argument makes the variable whole again.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Pair {
    left: String,
    right: String,
}

fn keep<F>(closure: F, _: ()) -> F {
    closure
}

#[suspend]
async fn subject(mut pair: Pair, other: Pair) -> Box<dyn FnOnce()> {
    ready(&pair).await;
    Box::new(keep(
        || {
            println!("{}", pair.right);
            std::process::exit(1);
            drop(Pair { left: String::new(), ..pair });
        },
        pair = other,
    ))
}

fn main() {}
