//! The value of a macro named like `lock!` borrows an `Arc`.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! lock {
    ($m:expr) => {
        $m.lock().unwrap()
    };
}

#[suspend]
async fn subject(m: std::sync::Arc<std::sync::Mutex<u32>>) {
    pause().await;
    *lock!(m) += 1;
}

fn main() {
    show(subject(Default::default()));
}
