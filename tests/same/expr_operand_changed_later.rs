//! A receiver or a closure has the value from before a later argument changes its variable.
mod probe;
use probe::*;
use unawait::suspend;

trait Advance {
    async fn advance(&mut self) -> usize;
}
impl Advance for &[u8] {
    async fn advance(&mut self) -> usize {
        pause().await;
        *self = &self[1..];
        1
    }
}
impl Advance for usize {
    async fn advance(&mut self) -> usize {
        pause().await;
        *self += 10;
        1
    }
}

#[suspend]
async fn by_method() -> String {
    let (mut rest, mut count): (&[u8], usize) = (&[1, 2, 3, 4], 1);
    let halves = rest.split_at(rest.advance().await);
    let most = count.max(count.advance().await);
    format!("{halves:?} {most} {count}")
}

#[suspend]
async fn in_a_block() -> [Option<u32>; 2] {
    let mut count = 1u32;
    let cloned = count.checked_add({
        count.clone_from(&50);
        later(1).await
    });
    let assigned = count.checked_add({
        (count, _) = (70, 0);
        later(1).await
    });
    [cloned, assigned]
}

fn total(first: impl Fn() -> usize, second: usize) -> usize {
    first() + second
}

#[suspend]
async fn in_a_closure() -> usize {
    let mut rest: &[u8] = &[1, 2, 3];
    total(|| rest.len(), rest.advance().await)
}

fn main() {
    cancel_at_each(by_method);
    cancel_at_each(in_a_block);
    cancel_at_each(in_a_closure);
}
