//! The machine would take `f` for a closure that never gets it, since this `debug!` throws its arguments away.
use unawait::{block_on, suspend, yield_now};
macro_rules! debug {
    ($($t:tt)*) => {
        ()
    };
}
fn run(f: impl FnOnce() -> String) -> String {
    f()
}
struct Log;
impl Log {
    fn push(&self, _: u32) {}
}
#[suspend]
async fn go() {
    let mut log = Log;
    let text = String::from("hello");
    let f = || {
        log.push(1);
        text
    };
    yield_now().await;
    let r = &f;
    let g = || debug!("{}", run(f));
    g();
    yield_now().await;
    println!("{}", run(r.clone()));
}
fn main() {
    block_on(go())
}
