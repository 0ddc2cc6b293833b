//! A macro hides a variable that is then only assigned. The older one would outlive its loan.
use std::future::ready;
use unawait::suspend;

struct Span<'a>(&'a str);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

macro_rules! fresh {
    ($name:ident) => {
        let mut $name = Span("new");
    };
}

#[suspend]
async fn subject() {
    let mut span = Span("old");
    let text = String::from("on the heap");
    fresh!(span);
    span = Span(&text);
    ready(()).await;
}

fn main() {
    drop(subject());
}
