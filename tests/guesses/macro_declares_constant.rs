//! A statement macro declares a constant, which hides an outer one in the whole block.
use unawait::suspend;

pub const LIMIT: u8 = 1;

macro_rules! raise_limit {
    () => {
        const LIMIT: u8 = 9;
    };
}

#[suspend]
async fn subject() -> u8 {
    raise_limit!();
    std::future::ready(LIMIT).await
}

fn main() {
    drop((subject(), LIMIT));
}
