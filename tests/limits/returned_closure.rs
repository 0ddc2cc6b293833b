//! A returned closure would learn the type of its parameter from the signature.
use unawait::suspend;

#[suspend]
async fn measure() -> impl Fn(&str) -> usize {
    let extra = std::future::ready(1).await;
    move |text| text.len() + extra
}

fn main() {
    drop(measure());
}
