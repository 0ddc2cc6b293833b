//! `release_dead` would drop a variable that an unknown macro's temporary still borrows.
use std::future::ready;
use unawait::suspend;

struct Page(String);
struct Span<'a>(&'a str);

impl Page {
    fn to_string(&self) -> &str {
        &self.0
    }

    async fn size(&self) -> usize {
        self.0.len()
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

macro_rules! length {
    ($text:expr) => {
        Span($text).0.len()
    };
}

fn count(_: &Page) -> usize {
    1
}

#[suspend(release_dead)]
async fn subject() {
    let page = Page(String::from("on the heap"));
    page.size().await;
    let text = page.to_string();
    let _ = [length!(text), count(&page) as usize, ready(1).await];
}

fn main() {
    drop(subject());
}
