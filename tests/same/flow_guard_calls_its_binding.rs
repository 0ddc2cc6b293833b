//! A guard calls a method on its own binding, which the arm does not use again before it awaits.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject(text: &str) -> u32 {
    let mut count = 0;
    match text.chars().next() {
        Some(letter) if letter.is_alphabetic() => count += later(1).await,
        _ => {}
    }
    match later(Some(Noisy::new("guarded"))).await {
        Some(noisy) if noisy.name().eq_ignore_ascii_case("other") => pause().await,
        Some(noisy)
            if {
                noisy.touch();
                true
            } =>
        {
            count += later(2).await
        }
        _ => {}
    }
    count
}

fn main() {
    cancel_at_each(|| subject("a"));
    cancel_at_each(|| subject("1"));
}
