//! A last call borrows what `format_args!` has put on the stack.
mod probe;
use probe::*;
use unawait::suspend;
struct Log;
impl Log {
    async fn open(&self) {}
    async fn line(&self, text: std::fmt::Arguments<'_>) {
        pause().await;
        println!("{text}");
    }
}
#[suspend]
async fn subject(log: Log, n: u32) {
    log.open().await;
    log.line(format_args!("n = {n}")).await;
}
fn main() {
    show(subject(Log, 5))
}
