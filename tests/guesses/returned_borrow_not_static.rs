//! A last call returns an argument's borrow as `'static`, beside an `impl Trait`.
mod probe;
use probe::*;
use unawait::suspend;

struct Picker(String);

impl Picker {
    fn pick<'a>(&self, text: &'a str) -> &'a str {
        text
    }
}

async fn check(_: &Picker) {
    pause().await
}

#[suspend]
async fn subject(picker: Picker, text: &str) -> (impl Sized + use<>, &'static str) {
    check(&picker).await;
    ((), picker.pick(text))
}

fn main() {
    let text = String::from("hello");
    let forever: &'static str = run(subject(Picker("p".into()), &text)).1;
    drop(text);
    println!("{:?}", forever.as_bytes());
}
