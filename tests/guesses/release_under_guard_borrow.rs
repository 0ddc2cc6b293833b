//! The guard has a borrow of its binding, which is a part of what `release_dead` would drop.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

async fn show(text: &String) {
    ready(()).await;
    println!("{text}");
}

#[suspend(release_dead)]
async fn subject() {
    let text = Some(String::new());
    match text {
        Some(text) if {
            show(&text).await;
            return;
        } => {}
        _ => {}
    }
}

fn main() {}
