//! A macro among a call's arguments names the receiver, which nothing reads after that call.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! size {
    ($list:ident) => {
        $list.0.len()
    };
}

struct Sizes(Vec<usize>, Noisy);

impl Sizes {
    fn add(&mut self, size: usize) {
        self.0.extend(0..size + 100);
    }
}

impl Drop for Sizes {
    fn drop(&mut self) {
        println!("{} sizes", self.0.len());
    }
}

#[suspend]
async fn subject() {
    let mut sizes = later(Sizes(vec![1], Noisy::new("sizes"))).await;
    sizes.add(size!(sizes));
    pause().await;
}

fn main() {
    cancel_at_each(subject);
}
