//! A statement macro names a variable that is not whole, or of which another field is borrowed.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! note {
    ($value:expr) => {
        println!("note {}", $value)
    };
}

macro_rules! name {
    ($name:ident) => {
        println!("name {}", stringify!($name))
    };
}

struct Job {
    text: Noisy,
    id: u32,
}

fn job(id: u32) -> Job {
    let text = Noisy::new(format!("text {id}"));
    Job { text, id }
}

#[suspend]
async fn subject() -> u32 {
    let moved = job(1);
    drop(moved.text);
    note!(moved.id);

    let empty: u32;
    name!(empty);

    let mut lent = job(2);
    let text = &mut lent.text;
    note!(lent.id);
    pause().await;
    *text = Noisy::new("new text");
    empty = 3;
    moved.id + lent.id + empty
}

fn main() {
    cancel_at_each(subject);
}
