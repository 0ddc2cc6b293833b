//! The macro stands for a place of a `Copy` type, of which the machine would change a copy.
#![allow(warnings)]
use unawait::{suspend, yield_now};

#[derive(Clone, Copy)]
struct Stats {
    hits: u32,
}
impl Stats {
    fn bump(&mut self) {}
}
static STATS: std::sync::Mutex<Stats> = std::sync::Mutex::new(Stats { hits: 0 });
macro_rules! stats {
    () => {
        *STATS.lock().unwrap()
    };
}

#[suspend]
async fn subject() {
    stats!().hits += 1;
    stats!().bump();
}

fn main() {}
