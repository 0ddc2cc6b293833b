//! Before 2024, `into_iter` on a boxed slice borrows it.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn f(data: Box<[u8]>) {
    send(&data).await;
    let sum: u32 = data.into_iter().map(|&b| u32::from(b)).sum();
    send(&data).await;
    println!("{sum}");
}
async fn send(k: &[u8]) {
    pause().await;
    println!("{k:?}")
}

fn main() {
    run(f(Box::new([7; 16])))
}
