//! The old value of a variable stays in a macro's block, and would outlive what it borrows.
use std::future::ready;
use unawait::suspend;

struct Span<'a>(&'a str);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

macro_rules! size {
    ($span:ident) => {
        $span.0.len()
    };
}

#[suspend]
async fn subject() {
    let text = String::from("on the heap");
    let mut span = Span(&text);
    size!(span);
    span = Span("static");
    drop(text);
    ready(()).await;
}

fn main() {
    drop(subject());
}
