//! A temporary has a type without values. The check must go on after it, to the borrow of a constant.
use std::convert::Infallible;
use unawait::{block_on, suspend, yield_now};
async fn get() -> Result<u8, (u8, Infallible)> {
    Ok(1)
}
fn keep(_: &'static Level) {}
#[derive(Debug)]
struct Level(u64);
async fn echo(l: &'static Level) -> &'static Level {
    yield_now().await;
    l
}
#[suspend]
async fn f() -> &'static Level {
    match get().await {
        Ok(_n) => yield_now().await,
        Err((_code, _)) => yield_now().await,
    }
    let l = echo(&Level(7)).await;
    l
}
fn main() {
    let l = block_on(Box::pin(f()));
    println!("{l:?}");
}
