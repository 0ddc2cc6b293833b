//! Inspection would hand a borrow of the frame to a `Debug` that may keep it for ever.
use std::fmt;
use unawait::suspend;

struct Name<'a>(&'a str);

impl fmt::Debug for Name<'static> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[suspend]
async fn subject() -> usize {
    let text = String::from("on the heap");
    let name = Name(&text);
    std::future::ready(()).await;
    name.0.len()
}

fn main() {
    drop(subject());
}
