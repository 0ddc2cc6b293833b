//! A `Copy` receiver behind a pointer is read before the argument that changes it.
mod probe;
use probe::*;
use unawait::suspend;

async fn bump(count: &mut u32) -> u32 {
    *count += later(10).await;
    1
}

async fn skip(bytes: &mut &[u8]) -> usize {
    *bytes = &bytes[later(2).await..];
    1
}

#[suspend]
async fn subject(count: &mut u32, mut boxed: Box<u32>, bytes: &mut &[u8]) -> (u32, u32, usize) {
    let first = count.saturating_add(bump(count).await);
    let second = boxed.saturating_add(bump(&mut boxed).await);
    (first, second, bytes.split_at(skip(bytes).await).1.len())
}

fn main() {
    show(subject(&mut 1, Box::new(1), &mut &b"abcdef"[..]));
}
