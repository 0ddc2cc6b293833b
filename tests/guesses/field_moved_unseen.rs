//! A guard runs once for each side of a `|`, so its assignment may find the field moved.
use unawait::suspend;

#[suspend]
async fn subject(mut pair: (String, String)) {
    std::future::ready(&pair.1).await;
    match (1, 1) {
        (1, _) | (_, 1)
            if {
                pair.0 = String::from("on the heap");
                drop(pair.0);
                false
            } => {}
        _ => {}
    }
}

fn main() {
    drop(subject(Default::default()));
}
