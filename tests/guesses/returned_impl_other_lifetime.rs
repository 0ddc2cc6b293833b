//! An `impl Trait` that may borrow one argument is given a borrow of another.
mod probe;
use probe::*;
use std::fmt::Debug;
use unawait::suspend;
struct Picker;
impl Picker {
    fn pick<'a>(&self, text: &'a str) -> &'a str {
        text
    }
}
#[suspend]
async fn subject<'a, 'b>(picker: Picker, _keep: &'a str, text: &'b str) -> impl Debug + 'a {
    later(&picker).await;
    println!("picking");
    picker.pick(text)
}
fn main() {
    let text = String::from("hello world hello");
    let out: Box<dyn Debug> = Box::new(run(subject(Picker, "", &text)));
    drop(text);
    println!("{out:?}");
}
