//! A closure only borrows what its macro reads, also if that variable shadows another.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! pass {
    ($value:expr) => {
        $value
    };
}

#[suspend]
async fn subject(item: Noisy) {
    pause().await;
    let item = Box::new(Noisy::new("inner"));
    let length = || pass!(item.name().len());
    let length = length();
    let _last = Noisy::new("last");
    println!("{length}");
}

fn main() {
    show(subject(Noisy::new("outer")));
}
