//! The assignment would free the block in which the closure has borrowed `range`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

#[suspend]
async fn subject(mut pair: (String, String)) -> u64 {
    let range = 0..5;
    ready(()).await;
    let closure = || {
        let (text, ..) = pair;
        let std::ops::Range { end, .. } = range;
        end
    };
    pair = Default::default();
    ready(()).await;
    closure()
}

fn main() {}
