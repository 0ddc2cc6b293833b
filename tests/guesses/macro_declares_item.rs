//! A statement macro declares an item, which hides an outer one in the whole block.
mod probe;
use probe::*;
use unawait::suspend;
fn name(s: &str) -> &str {
    s
}
macro_rules! quiet {
    () => {
        fn name(_: &str) -> &'static str {
            "hidden"
        }
    };
}
#[suspend]
async fn f() {
    quiet!();
    let mut s = String::from("hello");
    let r = name(&s);
    pause().await;
    s = String::new();
    println!("{r}");
}
fn main() {
    run(f())
}
