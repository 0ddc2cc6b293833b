//! `by_ref` and an adapter with a closure stand in the argument of an awaited call.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject(text: &str) -> (usize, usize) {
    let mut letters = text.chars();
    let word = later(
        &letters
            .by_ref()
            .take_while(|it| it.is_alphabetic())
            .collect::<String>(),
    )
    .await
    .len();
    (word, letters.count())
}

fn main() {
    cancel_at_each(|| subject("ab cd"));
}
