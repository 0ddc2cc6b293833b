//! `Rest` binds and drops the pair, though it looks like a constant and names a type.
use unawait::suspend;

#[allow(dead_code)]
struct Rest {}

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
