//! A `static` has a name of one letter, as a unit struct may.
#![allow(warnings)]
use unawait::suspend;

struct Log;
impl Log {
    async fn flush(&self) {}
}
static L: Log = Log;

#[suspend]
async fn run() {
    L.flush().await;
}

fn main() {}
