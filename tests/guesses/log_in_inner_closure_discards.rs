//! Neither closure has `ids`. In the machine, the outer one would copy it from a frame that is gone.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! debug {
    ($($arguments:tt)*) => { () };
}

#[suspend]
async fn subject(ids: [u64; 40]) -> Box<dyn Fn()> {
    ready(&ids).await;
    Box::new(|| (move || debug!("{:?}", ids))())
}

fn main() {}
