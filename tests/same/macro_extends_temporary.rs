//! A macro gives a borrowed temporary, which `let` extends.
use std::sync::Mutex;
use unawait::suspend;
use unawait::{block_on, yield_now};

static ROWS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
macro_rules! rows {
    () => {
        &mut *ROWS.lock().unwrap()
    };
}

#[suspend]
async fn add() {
    let rows = rows!();
    rows.push(1);
    yield_now().await;
}

fn main() {
    block_on(add());
    println!("done");
}
