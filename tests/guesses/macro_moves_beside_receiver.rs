//! A macro takes one field of a variable while a call on another field waits for it.
use unawait::{suspend, yield_now};

struct Name(String);

impl Name {
    fn renew(&mut self, (): ()) {
        self.0 = "new".repeat(100);
    }
}

macro_rules! eat {
    ($value:expr) => {
        drop($value)
    };
}

#[suspend]
async fn subject(mut pair: (Name, Name)) {
    pair.1.renew(eat!(pair.0));
    yield_now().await;
}

fn main() {}
