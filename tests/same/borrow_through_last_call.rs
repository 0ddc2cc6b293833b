//! A last call's result borrows what its argument does, across an await.
mod probe;
use probe::*;
use unawait::suspend;

struct Picker(String);

impl Picker {
    fn pick<'a>(&self, words: Vec<&'a str>) -> &'a str {
        words[0]
    }
}

async fn check(_: &Picker) {
    pause().await
}

#[suspend]
async fn subject(picker: Picker) {
    check(&picker).await;
    let text = String::from("hello world");
    let words: Vec<&str> = text.split(' ').collect();
    let word = picker.pick(words.to_vec());
    pause().await;
    println!("{:?}", word.as_bytes());
}

fn main() {
    show(subject(Picker("p".into())))
}
