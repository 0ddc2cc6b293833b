//! The arms have the code after the `if` before its `else`, and so another type for `seen`.
#![allow(warnings)]
use unawait::{suspend, yield_now};

fn show(_: &str) {}

#[suspend]
async fn subject(mut rounds: std::vec::IntoIter<bool>) {
    let text: String = String::new();
    let mut seen: Vec<_> = Vec::new();
    loop {
        if rounds.len() > 1 {
            yield_now().await;
            rounds.next();
        } else {
            yield_now().await;
            if rounds.next().is_none() {
                break;
            }
        }
        seen.push(&text);
    }
    show(seen[0]);
}

fn main() {}
