//! An awaited macro borrows a number.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! q {
    ($a:expr) => {
        later(&$a)
    };
}

#[suspend]
async fn subject(id: u32) -> u32 {
    *q!(id).await
}

fn main() {
    show(subject(1));
}
