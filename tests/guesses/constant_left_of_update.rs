//! The left of the `+=` points into a copy of a constant, which would lie on the stack.
#![allow(warnings)]
use unawait::{suspend, yield_now};

struct Grid([String; 2]);
impl std::ops::Deref for Grid {
    type Target = [String];
    fn deref(&self) -> &[String] {
        &self.0
    }
}
impl std::ops::DerefMut for Grid {
    fn deref_mut(&mut self) -> &mut [String] {
        &mut self.0
    }
}
const GRID: Grid = Grid([String::new(), String::new()]);
async fn word() -> &'static str {
    "word"
}

#[suspend]
async fn subject(row: usize) {
    GRID[row] += word().await;
}

fn main() {}
