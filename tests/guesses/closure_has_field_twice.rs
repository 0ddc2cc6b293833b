//! A closure takes a field, and also reaches it through a pattern on the whole variable.
use unawait::suspend;

#[suspend]
async fn subject(mut pair: (String, String)) {
    let finish = || {
        let (ref mut text, _) = pair;
        text.push_str("on the heap");
        drop(pair.0)
    };
    std::future::ready(&pair.1).await;
    finish();
}

fn main() {
    drop(subject(Default::default()));
}
