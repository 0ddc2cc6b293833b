//! An `impl Display + 'static` may not borrow an argument.
use std::fmt::Display;
use unawait::suspend;
use unawait::{block_on, yield_now};

struct Parser<'a>(&'a str);
impl<'a> Parser<'a> {
    async fn fill(&self) {
        yield_now().await
    }
    fn rest(&self) -> &'a str {
        self.0
    }
}

#[suspend]
async fn title(text: &str) -> impl Display + 'static {
    let parser = Parser(text);
    parser.fill().await;
    println!("parsed");
    parser.rest()
}

fn main() {
    let text = String::from("a title that is on the heap");
    let title = block_on(title(&text));
    drop(text);
    println!("{title}");
}
