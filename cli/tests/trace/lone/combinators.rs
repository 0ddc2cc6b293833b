//! Each branch of a `select!` wins once, and one of them gives a value that has no `Debug`.
use std::future::ready;

struct Secret;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (number, _) = tokio::join!(ready(1), ready('a'));
    for round in 0..3 {
        tokio::select! {
            Secret = ready(Secret), if round == 1 => {}
            Some(_) = ready((round == 0).then_some(number)) => {}
            else => {}
        }
    }
}
