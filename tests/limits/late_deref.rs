//! The machine would run a `Deref` after an await that rustc runs before it, or an `Index` twice.
#![allow(warnings)]
use std::fmt::Write;
use std::future::ready;
use std::ops::{Deref, DerefMut, Index};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use unawait::suspend;

struct Counted<T>(T);

impl<T> Deref for Counted<T> {
    type Target = T;
    fn deref(&self) -> &T {
        println!("deref");
        &self.0
    }
}

impl<T> DerefMut for Counted<T> {
    fn deref_mut(&mut self) -> &mut T {
        println!("deref_mut");
        &mut self.0
    }
}

struct Stats {
    spent: Duration,
    rows: Vec<u8>,
    last: Option<u8>,
}

struct Grid(Vec<u8>);

impl Index<usize> for Grid {
    type Output = [u8];
    fn index(&self, row: usize) -> &[u8] {
        println!("index");
        &self.0[row * 8..]
    }
}

static HOST: LazyLock<String> = LazyLock::new(String::new);

fn connect(_host: &str, _port: u16) {}

#[suspend]
async fn writes(mut log: Counted<String>) {
    write!(log, "{}", ready(1).await);
}

#[suspend]
async fn indexes(stats: &Arc<Counted<Stats>>) -> u8 {
    stats.rows[ready(1).await]
}

#[suspend]
async fn has_a_closure(last: &Counted<Option<u8>>) -> u8 {
    last.map_or(ready(0).await, |last| last + 1)
}

#[suspend]
async fn adds(mut stats: Counted<Stats>) {
    stats.spent += ready(Duration::ZERO).await;
}

#[suspend]
async fn guards(stats: Counted<Stats>) -> bool {
    match stats.last {
        Some(_) if ready(true).await => true,
        _ => false,
    }
}

#[suspend]
async fn coerces() {
    connect(&HOST, ready(80).await);
}

#[suspend]
async fn indexes_twice(grid: Grid) -> u8 {
    grid[1][ready(1).await]
}

fn main() {}
