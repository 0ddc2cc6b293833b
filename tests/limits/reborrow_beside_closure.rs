//! A function that returns a closure reborrows a field for the last time.
#![allow(warnings)]
use unawait::{suspend, yield_now};

struct Page<'a> {
    text: &'a mut String,
}

#[suspend]
async fn run<'a>(page: &'a mut Page<'_>) -> impl FnMut() + use<'a> {
    let page = std::convert::identity(page);
    page.text.push('x');
    yield_now().await;
    let text: &mut String = page.text;
    move || text.clear()
}

fn main() {}
