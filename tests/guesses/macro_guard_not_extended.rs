//! The `let` keeps the guard that this macro borrows. The machine would not, since `n` is `mut`.
use unawait::{block_on, suspend, yield_now};
struct G(u32);
impl Drop for G {
    fn drop(&mut self) {
        println!("drop {}", self.0)
    }
}
macro_rules! enter {
    ($n:expr) => {
        &G($n)
    };
}
#[suspend]
async fn run() {
    let mut n = 0;
    n += 1;
    let _guard = enter!(n);
    yield_now().await;
    println!("end");
}
fn main() {
    block_on(run())
}
