//! A macro with a name of std's has one rule for `s`, and another for `*s`.
mod probe;
use probe::*;
use unawait::suspend;
macro_rules! print {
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
    print!("{}", s);
    println!("{r}");
}
fn main() {
    run(f())
}
