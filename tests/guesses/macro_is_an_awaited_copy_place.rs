//! The macro stands for a place of a `Copy` type, and its method waits for an argument.
#![allow(warnings)]
use unawait::{suspend, yield_now};

#[derive(Clone, Copy)]
struct Stats {
    hits: u32,
}
impl Stats {
    fn add(&mut self, more: ()) {}
}
macro_rules! stats {
    ($cell:expr) => {
        (*$cell.borrow_mut())
    };
}

#[suspend]
async fn subject(cell: &std::cell::RefCell<Stats>) {
    stats!(cell).add(yield_now().await);
}

fn main() {}
