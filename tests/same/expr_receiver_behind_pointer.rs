//! A `Copy` receiver behind a pointer is read before the argument that changes it, as is what a closure captures.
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

struct Reader<'a> {
    rest: &'a [u8],
    lengths: [usize; 2],
}

impl Reader<'_> {
    async fn advance(&mut self) -> usize {
        skip(&mut self.rest).await
    }

    #[suspend]
    async fn reported(&mut self) -> (usize, usize) {
        let (before, _) = (|| self.rest.len(), self.advance().await);
        (before(), self.lengths[self.advance().await])
    }
}

fn main() {
    show(Reader { rest: b"abcdef", lengths: [1, 2] }.reported());
    show(subject(&mut 1, Box::new(1), &mut &b"abcdef"[..]));
}
