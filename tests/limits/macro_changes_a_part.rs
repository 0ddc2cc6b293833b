//! An unknown macro changes one field of a variable while another is borrowed.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

macro_rules! or_zero {
    ($value:expr) => {
        $value.unwrap_or(0)
    };
}

#[suspend]
async fn run(mut pair: (String, Vec<usize>)) -> usize {
    let name = &pair.0;
    pause().await;
    or_zero!(pair.1.pop()) + name.len()
}

fn main() {}
