//! An inner block's `use` hides an outer variable.
mod probe;
use probe::*;
use unawait::suspend;
mod defaults {
    pub static name: &str = "default";
}
#[suspend]
async fn f() {
    let s = String::from("hello");
    let name = s.as_str();
    let p = &name;
    pause().await;
    println!("{}", p.len());
    drop(s);
    {
        use defaults::*;
        let n = name.to_uppercase();
        println!("{n}");
    }
}
fn main() {
    run(f())
}
