//! The `+=` frees what the right side has borrowed, which inspection would show afterwards.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

fn give_up() -> ! {
    panic!()
}

#[suspend]
async fn subject(mut texts: (String, u8)) {
    let mut seen = "";
    texts.0 += &{
        seen = &texts.0[..];
        ready("more".repeat(999)).await
    };
    ready(()).await;
    give_up();
    println!("{seen}");
}

fn main() {}
