//! A macro that is imported as `join!` returns, which would only leave the machine's own block.
use unawait::suspend;

macro_rules! give_up {
    ($value:expr) => {
        if std::env::args().count() == 1 {
            drop($value);
            return;
        }
    };
}
use give_up as join;

#[suspend]
async fn subject() {
    let text = String::from("on the heap");
    let view = text.as_str();
    join!(text);
    println!("{view}");
}

fn main() {
    drop(subject());
}
