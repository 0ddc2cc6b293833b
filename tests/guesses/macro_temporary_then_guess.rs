//! The block seems to consume `name`, which a temporary of the macro before it still borrows.
use unawait::suspend;

struct Name(String);

impl Name {
    fn finish(&self) -> usize {
        self.0.len()
    }
}

struct Span<'a>(&'a str);

impl Span<'_> {
    fn id(&self) -> u8 {
        1
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

macro_rules! span_id {
    ($text:expr) => {
        Span($text).id()
    };
}

macro_rules! length {
    ($name:expr) => {
        $name.0.len()
    };
}

#[suspend]
async fn subject() {
    let name = Name("text".into());
    let text: &str = &name.0;
    std::future::ready(()).await;
    let _both = (span_id!(text), async { length!(name) + name.finish() }.await);
}

fn main() {}
