//! A macro seems only to call a method, but puts the call in a closure with a copy of the receiver.
use unawait::{suspend, yield_now};

macro_rules! lazy {
    ($value:expr) => {
        move || $value
    };
}

fn start() -> u32 {
    3
}

#[suspend]
async fn subject() {
    let mut count = start();
    yield_now().await;
    let ones = lazy!(count.count_ones());
    count += 1;
    yield_now().await;
    println!("{} {count}", ones());
}

fn main() {}
