//! The call has the old `pair.0`, which points to `first`, when a macro's block takes that.
use std::cell::RefCell;
use unawait::suspend;

struct Text(RefCell<String>);

impl Text {
    fn show(&self, (): ()) {
        println!("{}", self.0.borrow());
    }
}

macro_rules! renew {
    ($text:ident) => {
        drop($text.0.replace("new".into()))
    };
}

#[suspend]
async fn subject() {
    let second = Text(RefCell::default());
    let first = Text(RefCell::default());
    let mut pair = (&first, 1);
    std::future::ready(()).await;
    pair.0.show({
        pair = (&second, 1);
        renew!(first);
        std::future::ready(()).await
    });
}

fn main() {}
