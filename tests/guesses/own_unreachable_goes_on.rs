//! After an `unreachable!` that goes on, the machine would take `guard` for gone and never drop it in time.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

macro_rules! unreachable {
    () => { eprintln!("odd") };
}

#[suspend]
async fn subject(is_odd: bool, text: String) {
    let guard = Guard(&text);
    ready(&guard).await;
    if is_odd { unreachable!() } else { drop(guard) }
    ready(()).await;
}

fn main() {}
