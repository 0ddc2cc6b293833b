//! rustc reborrows `pages.text` through `DerefMut`, and the machine would copy it through `Deref`.
use std::ops::{Deref, DerefMut};
use unawait::suspend;

struct Page<'a> {
    text: &'a mut String,
}

struct Pages<'a, 'b> {
    shared: &'b Page<'a>,
    own: Page<'a>,
}

impl<'a> Deref for Pages<'a, '_> {
    type Target = Page<'a>;

    fn deref(&self) -> &Page<'a> {
        self.shared
    }
}

impl DerefMut for Pages<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.own
    }
}

async fn clear(text: &mut String) {
    *text = String::new();
}

#[suspend]
async fn subject(pages: Option<&mut Pages<'_, '_>>) {
    let pages = pages.unwrap();
    clear(pages.text).await;
    clear(pages.text).await;
}

fn main() {}
