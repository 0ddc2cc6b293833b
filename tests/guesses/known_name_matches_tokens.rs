//! A macro with a known name has one rule for `s`, and another for `*s`.
mod probe;
use probe::*;
use unawait::suspend;
macro_rules! info {
    ($f:literal, $x:ident) => {
        ()
    };
    ($f:literal, $x:expr) => {
        $x = String::new()
    };
}
#[suspend]
async fn f() {
    let s = String::from("hello");
    let r = s.as_str();
    pause().await;
    info!("{}", s);
    println!("{r}");
}
fn main() {
    run(f())
}
