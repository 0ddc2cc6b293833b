//! Closures without `move` that consume, copy or take apart what is in the frame.
mod probe;
use probe::*;
use unawait::suspend;

fn limit() -> usize {
    2
}

#[suspend]
async fn by_method(token: Noisy) -> String {
    pause().await;
    let finish = || token.into_name();
    pause().await;
    finish()
}

#[suspend]
async fn beside_a_copy(token: Noisy) -> String {
    let most = limit();
    let first = async { token.into_name().repeat(most) };
    first.await
}

#[suspend]
async fn outliving_a_reference(token: Noisy, text: &str) -> usize {
    let finish;
    {
        let word = text;
        pause().await;
        finish = || {
            drop(token);
            word.len()
        };
        pause().await;
    }
    finish()
}

#[suspend]
async fn two_fields(names: (Noisy, Noisy, Noisy)) -> (Noisy, Noisy) {
    let swap = || (names.1, names.0);
    pause().await;
    swap()
}

#[suspend]
async fn by_pattern(span: std::ops::Range<Noisy>) -> Noisy {
    let open = || {
        let std::ops::Range { start, .. } = span;
        start
    };
    pause().await;
    open()
}

#[suspend]
async fn in_an_inner_closure(name: Noisy) {
    let outer = || (|| name)();
    pause().await;
    outer();
    pause().await;
}

#[suspend]
async fn inner_block_copies(name: Noisy) -> usize {
    let most = limit();
    let twice = || async { later(most).await };
    let once = || async { name.into_name().len() };
    twice().await + twice().await + once().await
}

fn main() {
    let new = |name: &str| Noisy::new(name);
    cancel_at_each(|| by_method(new("token")));
    cancel_at_each(|| beside_a_copy(new("token")));
    cancel_at_each(|| outliving_a_reference(new("token"), "word"));
    cancel_at_each(|| two_fields((new("a"), new("b"), new("c"))));
    cancel_at_each(|| by_pattern(new("start")..new("end")));
    cancel_at_each(|| inner_block_copies(new("name")));
    cancel_at_each(|| in_an_inner_closure(new("name")));
}
