//! rustc refuses each of these without the attribute too. Only the check shows what the result borrows.
#![allow(warnings)]
use unawait::{suspend, yield_now};

macro_rules! must {
    ($value:expr) => {
        match $value {
            Some(value) => value,
            None => return "",
        }
    };
}

#[suspend]
async fn through_macro(line: &str) -> &'static str {
    yield_now().await;
    must!(line.strip_prefix("key="))
}

struct Page<'b> {
    text: &'b mut String,
}
fn same<T>(value: T) -> T {
    value
}

#[suspend]
async fn through_field<'a, 'b>(page: &'a mut Page<'b>) -> &'b mut String {
    let page = same(page);
    page.text.push('x');
    yield_now().await;
    page.text
}

#[suspend]
async fn in_closure<'a, 'b>(page: &'a mut Page<'b>) -> impl FnMut() + use<'b> {
    let page = same(page);
    page.text.push('x');
    yield_now().await;
    let text: &mut String = page.text;
    move || text.clear()
}

fn main() {}
