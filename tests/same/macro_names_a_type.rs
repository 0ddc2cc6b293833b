//! A type in lower case among an unknown macro's tokens is no variable that the macro declares.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! print_it {
    ($value:expr) => {
        println!("{:?}", $value)
    };
}

#[suspend]
async fn subject(text: &str) {
    print_it!(text.parse::<u32>());
    print_it!(text.parse::<u32>());
    println!("{:?} {}", text.parse::<u32>(), size_of::<&str>());
}

fn main() {
    show(subject("12"));
}
