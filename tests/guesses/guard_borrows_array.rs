//! An arm with a guard borrows an array that looks like a constant.
mod probe;
use probe::*;
use unawait::suspend;
#[suspend]
async fn subject(wanted: bool) -> u8 {
    match [1u8; 4096] {
        ref mut buffer if wanted => {
            pause().await;
            buffer.fill(0xAA);
            buffer[0]
        }
        _ => 0,
    }
}
fn main() {
    show(subject(true))
}
