//! A unit struct with a destructor has a name of one letter, as a `static` may.
#![allow(warnings)]
use unawait::suspend;

struct G;
impl Drop for G {
    fn drop(&mut self) {}
}

async fn hold(_guard: &G) {}

#[suspend]
async fn run() {
    hold(&G).await;
}

fn main() {}
