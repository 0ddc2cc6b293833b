//! A method with a name of std's that borrows, such as `contains`, consumes a promoted variable.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

struct Token(String);

impl Token {
    fn inspect(&self) {}
    fn contains(self, _: char) -> bool {
        true
    }
}

#[suspend]
async fn run(token: Token) -> bool {
    token.inspect();
    pause().await;
    token.contains('a')
}

fn main() {}
