//! `count()` seems to give a number, but the left of the `+=` points into `total`, on an arm's stack.
use unawait::suspend;

trait Counter {
    fn count(&mut self) -> &mut u32;
}

impl Counter for u32 {
    fn count(&mut self) -> &mut u32 {
        self
    }
}

macro_rules! later {
    ($value:expr) => {
        std::future::ready($value).await
    };
}

#[suspend]
async fn subject() -> u32 {
    let mut total: u32 = 1;
    *(total.count() as &mut u32) += later!(&3);
    total
}

fn main() {}
