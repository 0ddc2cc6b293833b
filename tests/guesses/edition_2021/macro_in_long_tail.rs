//! In edition 2021 the macro's temporary outlives `batch`, and in the machine it would not.
#![allow(warnings)]
use unawait::{suspend, yield_now};

struct Batch<'a>(Vec<&'a str>);
impl<'a> Batch<'a> {
    fn add(&mut self, key: &'a str) -> usize {
        self.0.push(key);
        1
    }
}
impl Drop for Batch<'_> {
    fn drop(&mut self) {}
}
macro_rules! key {
    ($id:expr) => {
        format!("user:{}", $id).as_str()
    };
}

#[suspend]
async fn subject() -> usize {
    yield_now().await;
    let mut batch = Batch(Vec::new());
    batch.add(key!(7))
}

fn main() {}
