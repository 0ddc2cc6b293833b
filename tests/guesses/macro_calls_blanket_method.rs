//! A macro calls a method that every type has, and so has what stands for the variable there.
use std::{fmt::Display, ops::Deref};
use unawait::{block_on, suspend, yield_now};
macro_rules! must {
    ($e:expr) => {
        $e
    };
}
trait Later {
    fn later(self) -> Box<dyn Fn() -> String>;
}
impl<T: Deref<Target: Display> + 'static> Later for T {
    fn later(self) -> Box<dyn Fn() -> String> {
        Box::new(move || self.to_string())
    }
}
#[suspend]
async fn f() -> Box<dyn Fn() -> String> {
    let mut name: &'static str = "first";
    yield_now().await;
    let g = must!(name.later());
    name = "second";
    yield_now().await;
    println!("{} {name}", g());
    g
}
fn main() {
    let g = block_on(Box::pin(f()));
    println!("{}", g());
}
