//! A `matches!` that is not std's would put a pointer into the frame in its closure.
use unawait::suspend;

macro_rules! matches {
    ($value:expr, $pat:pat) => {
        move || if let $pat = $value { true } else { false }
    };
}

#[suspend]
async fn subject(count: Option<u8>) -> Box<dyn Fn() -> bool> {
    std::future::ready(&count).await;
    Box::new(matches!(count, Some(3)))
}

fn main() {}
