//! Imports and statement macros that hide no variable and no function.
use unawait::suspend;

macro_rules! show {
    ($value:expr) => {
        fn quoted(text: String) -> String {
            format!("<{text}>")
        }
        println!("{}", quoted($value.to_string()));
    };
}

fn double(n: u8) -> u8 {
    n * 2
}

#[suspend]
async fn imports(fmt: u8) {
    use std::cmp::Ordering::*;
    let mut text = String::new();
    {
        use std::fmt::{self, Write};
        unawait::yield_now().await;
        let _: fmt::Result = write!(text, "{fmt} {Less:?}");
    }
    {
        #[derive(Debug)]
        enum Side {
            Left,
        }
        use Side::*;
        println!("{text} {Left:?}");
    }
}

#[suspend]
async fn macros(n: u8) {
    show!(double(n));
    unawait::yield_now().await;
    println!("{}", double(n));
}

fn main() {
    unawait::block_on(imports(1));
    unawait::block_on(macros(2));
}
