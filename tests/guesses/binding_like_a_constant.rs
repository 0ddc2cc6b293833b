//! `Rest` binds and drops the pair, though it looks like a constant, and the lint for that is off.
use unawait::suspend;

#[suspend]
async fn subject(pair: (String, u8)) {
    std::future::ready(&pair).await;
    #[allow(non_snake_case)]
    match pair {
        (_text, 0) => return,
        Rest => {}
    }
    std::future::ready(()).await;
}

fn main() {}
