//! The machine has taken the old `span` for the call, and the new one outlives the move of `log`.
use std::cell::RefCell;
use unawait::{block_on, suspend, yield_now};
struct Log {
    lines: RefCell<Vec<u32>>,
}
struct Span<'a>(&'a Log);
impl Span<'_> {
    fn close(self, _: ()) {}
}
impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{:?}", self.0.lines.borrow());
    }
}
macro_rules! note {
    ($log:ident) => {
        $log.lines.borrow_mut().extend(0..100)
    };
}
#[suspend]
async fn run() {
    let log = Log {
        lines: RefCell::new(vec![1]),
    };
    let mut span = Span(&log);
    span.close({
        span = Span(&log);
        yield_now().await
    });
    note!(log);
}
fn main() {
    block_on(run())
}
