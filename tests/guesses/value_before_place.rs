//! On numbers the value of `+=` comes first, and its macro takes what the place then borrows.
use std::future::ready;
use unawait::suspend;

macro_rules! renew {
    ($cell:ident) => {{
        $cell.replace(String::new());
        1
    }};
}

#[suspend]
async fn subject() {
    let mut counts = [0_u32; 16];
    let mut cell = std::cell::RefCell::new(String::from("on the heap"));
    let lent = std::convert::identity(&cell);
    counts[lent.borrow().len()] += renew!(cell);
    ready(()).await;
}

fn main() {
    drop(subject());
}
