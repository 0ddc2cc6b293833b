//! A macro's temporary borrows a variable, and is still there when the next macro is given that.
use std::cell::RefCell;
use unawait::suspend;

struct Log(RefCell<String>);

struct Span<'a>(&'a Log);

impl Span<'_> {
    fn id(&self) -> u32 {
        1
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0.0.borrow());
    }
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

macro_rules! reset {
    ($log:ident) => {
        $log.0.replace(String::from("new")).len()
    };
}

#[suspend]
async fn subject() {
    let log = Log(RefCell::new("first".to_string()));
    let pair;
    pair = (same!(Span(&log).id()), reset!(log));
    println!("{pair:?}");
}

fn main() {}
