//! An inner block's function hides an outer variable.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn f() {
    let name = || "variable";
    let lent = &name;
    pause().await;
    println!("{}", lent());
    {
        fn name() -> &'static str {
            "function"
        }
        println!("{}", name());
    }
}

fn main() {
    run(f())
}
