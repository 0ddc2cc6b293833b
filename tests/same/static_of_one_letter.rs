//! A name of one letter may be a `static`, a `const`, a unit struct or a tuple struct.
mod probe;
use probe::*;
use std::sync::{LazyLock, Mutex};
use unawait::suspend;

struct Log;
impl Log {
    async fn flush(&self, _: u32) {
        pause().await;
    }
}

struct U;
impl U {
    async fn borrowed(&self) {
        pause().await;
    }
    async fn consumed(self) {
        pause().await;
    }
}

struct D(u32);
impl Drop for D {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

static A: Log = Log;
static B: LazyLock<Log> = LazyLock::new(|| {
    println!("made");
    Log
});
static M: Mutex<u32> = Mutex::new(0);
const N: u32 = 3;

async fn show<T>(_: &T) -> u32 {
    println!("shown");
    pause().await;
    1
}

#[suspend]
async fn run() -> u32 {
    A.flush(N).await;
    B.flush(show(&N).await).await;
    let count = &M;
    show(&M).await;
    *count.lock().unwrap() += 1;
    U.borrowed().await;
    U.consumed().await;
    show(&U).await + show(&D(1)).await + *M.lock().unwrap()
}

fn main() {
    cancel_at_each(run);
}
