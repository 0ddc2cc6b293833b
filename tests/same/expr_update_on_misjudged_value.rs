//! The left of a `+=` lies in a variable that a method's name passes off as a reference.
mod probe;
use probe::*;
use unawait::suspend;

trait Own {
    fn as_str(&self) -> [i32; 2];
}
impl Own for Vec<i32> {
    fn as_str(&self) -> [i32; 2] {
        [1, 2]
    }
}

#[suspend]
async fn subject(list: Vec<i32>) {
    let mut pair = list.as_str();
    pair[0] += later(&1).await;
}

fn main() {
    cancel_at_each(|| subject(Vec::new()));
}
