//! A macro declares two variables with destructors, in an order that only it knows.
use std::future::ready;
use unawait::suspend;

struct Span<'a>(&'a str);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

macro_rules! pair {
    ($first:ident, $second:ident) => {
        let $second = Span("older");
        let $first = Span("younger");
    };
}

#[suspend]
async fn subject() -> usize {
    pair!(client, server);
    ready(client.0.len()).await + server.0.len()
}

fn main() {
    drop(subject());
}
