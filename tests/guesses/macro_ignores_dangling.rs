//! A macro throws away the name of a reference that dangles, which the machine would have to move.
use unawait::{suspend, yield_now};

macro_rules! ignore {
    ($($token:tt)*) => {};
}

#[suspend]
async fn subject(context: (&mut Vec<String>,)) {
    let first = context.0[0].as_bytes();
    context.0.clear();
    yield_now().await;
    ignore!(first);
}

fn main() {}
