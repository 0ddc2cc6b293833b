//! rustc copies `page.title` before the await. The machine would read the new one.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

struct Page {
    title: Option<&'static str>,
}

async fn turn(page: &mut Page) -> usize {
    page.title = None;
    0
}

#[suspend]
async fn subject(page: &mut Page) -> usize {
    page.title.map_or(turn(page).await, |title| title.len())
}

fn main() {}
