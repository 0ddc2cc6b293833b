//! The closure seems to take `text`, which is borrowed, but its macro declares another.
use unawait::suspend;

macro_rules! declare {
    ($name:ident) => {
        let $name = String::from("inner");
    };
}

#[suspend]
async fn subject(text: String) -> usize {
    let view = &text;
    std::future::ready(()).await;
    let length = move || {
        declare!(text);
        text.len()
    };
    length() + view.len()
}

fn main() {}
