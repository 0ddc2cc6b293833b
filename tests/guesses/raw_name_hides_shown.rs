//! `r#view` hides `view`, which dangles at the last await, and which inspection would show.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

fn give_up() -> ! {
    panic!()
}

#[suspend]
async fn subject(text: String) {
    let view = Some(&text);
    ready(&view).await;
    {
        let r#view = 1;
        drop(text);
        ready(r#view).await;
    }
    give_up();
    println!("{view:?}");
}

fn main() {}
