//! A last call may borrow a constant, a static, or a buffer that has no variable.
mod probe;
use probe::*;
use unawait::suspend;

const HEADER: [u8; 2] = [1, 2];
const LIMIT: std::time::Duration = std::time::Duration::from_secs(3);
static NAMES: [&str; 2] = ["a", "b"];

struct Stream;

impl Stream {
    async fn read(&mut self, buffer: &mut [u8]) -> usize {
        pause().await;
        buffer.fill(0xAA);
        buffer.len()
    }
    async fn write(&mut self, bytes: &[u8], seconds: u64) -> String {
        pause().await;
        format!("{bytes:?} {seconds}")
    }
    async fn greet(&self, names: &[&str]) -> String {
        pause().await;
        names.concat()
    }
}

#[suspend]
async fn buffer(mut stream: Stream) -> usize {
    later(&stream).await;
    stream.read(&mut [0; 4096][..9]).await
}

#[suspend]
async fn constants(mut stream: Stream) -> String {
    later(&stream).await;
    stream.write(&HEADER, LIMIT.as_secs()).await
}

#[suspend]
async fn after_an_await(mut stream: Stream) -> String {
    stream
        .write(&HEADER[1..], later(4).await + LIMIT.as_secs())
        .await
}

#[suspend]
async fn through_a_variable(stream: Stream) -> String {
    later(&stream).await;
    let names = &NAMES;
    stream.greet(names).await
}

fn main() {
    show(buffer(Stream));
    show(constants(Stream));
    show(after_an_await(Stream));
    show(through_a_variable(Stream));
}
