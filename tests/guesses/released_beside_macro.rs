//! `release_dead` gives up `reader`, but the first macro's block has it when the second takes `text`.
use std::cell::RefCell;
use unawait::suspend;

struct Text(RefCell<String>);
struct Reader<'a>(&'a Text);

impl Reader<'_> {
    fn id(&self) {}
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        println!("{}", self.0.0.borrow());
    }
}

macro_rules! look {
    ($reader:ident) => {
        $reader.id();
    };
}

macro_rules! renew {
    ($text:ident) => {
        drop($text.0.replace("new".into()))
    };
}

#[suspend(release_dead)]
async fn subject() {
    let text = Text(RefCell::default());
    let reader = Reader(&text);
    look!(reader);
    std::future::ready(()).await;
    renew!(text);
    std::future::ready(()).await;
}

fn main() {}
