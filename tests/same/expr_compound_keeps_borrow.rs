//! The left side of a `+=` stays borrowed while the right side awaits or runs a macro.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! label {
    ($id:expr) => {
        format!("{:>200}", $id)
    };
}

struct Page {
    text: String,
    id: u32,
}

impl Drop for Page {
    fn drop(&mut self) {
        println!("drop a page of {}", self.text.len());
    }
}

#[suspend]
async fn subject() {
    let mut page = Page {
        text: "a".into(),
        id: 1,
    };
    page.text += &later(page.text.len()).await.to_string();
    let text = &mut page.text;
    *text += &label!(page.id);
}

fn main() {
    fn is_send(_: impl Send) {}
    is_send(subject());
    cancel_at_each(subject);
}
