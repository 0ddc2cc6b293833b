//! The function defines a macro after it has called an outer one of that name.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! greet {
    () => {
        println!("outer")
    };
}

#[suspend]
async fn subject() {
    greet!();
    pause().await;
    macro_rules! greet {
        () => {
            println!("inner")
        };
    }
    greet!();
}

fn main() {
    cancel_at_each(subject);
}
