//! A macro that seems to declare an item runs code too.
use unawait::suspend;

macro_rules! announced {
    ($item:item) => {
        $item
        println!("declared");
    };
}

#[suspend]
async fn subject() -> u8 {
    announced! { static LIMIT: u8 = 1; }
    std::future::ready(LIMIT).await
}

fn main() {
    drop(subject());
}
