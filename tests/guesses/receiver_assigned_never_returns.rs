//! The call that has begun points to `a`, which the macro must not move, although the call never returns.
use std::cell::RefCell;
use unawait::{block_on, suspend, yield_now};
struct Log {
    lines: RefCell<Vec<u32>>,
}
fn log() -> Log {
    Log {
        lines: RefCell::new(vec![1]),
    }
}
impl Log {
    fn fatal(&self, _: ()) -> ! {
        println!("{}", self.lines.borrow()[0]);
        std::process::exit(0)
    }
}
macro_rules! note {
    ($log:ident) => {
        $log.lines.borrow_mut().extend(0..100)
    };
}
#[suspend]
async fn run() {
    let (a, b) = (log(), log());
    let mut current = &a;
    current.fatal({
        current = &b;
        yield_now().await;
        note!(a)
    });
}
fn main() {
    block_on(run())
}
