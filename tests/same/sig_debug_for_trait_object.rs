//! A `Debug` that only the `'static` objects of a trait have is nothing that a variable needs.
mod probe;
use probe::*;
use std::fmt;
use unawait::suspend;

trait Shape {
    fn sides(&self) -> u8;
}

impl fmt::Debug for dyn Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} sides", self.sides())
    }
}

impl Shape for &u8 {
    fn sides(&self) -> u8 {
        **self
    }
}

#[suspend]
async fn subject(first: &dyn Shape, count: &mut (dyn FnMut(&str) -> u8 + Send)) -> u8 {
    let sides = count("four");
    let second: Box<dyn Shape> = Box::new(&sides);
    pause().await;
    first.sides() + second.sides()
}

fn main() {
    let sides = 3;
    show(subject(&&sides, &mut |name| name.len() as u8));
}
