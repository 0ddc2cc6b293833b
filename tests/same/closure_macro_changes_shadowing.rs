//! A macro in a closure changes a variable that hides an argument, or may skip the closure that takes one.
mod probe;
use probe::*;
use std::future::poll_fn;
use std::task::Poll;
use unawait::suspend;

macro_rules! must {
    ($option:expr) => {
        $option.unwrap()
    };
}

macro_rules! note {
    ($text:expr) => {
        println!("{}", $text)
    };
}

#[suspend]
async fn once(action: impl FnOnce() -> u8) -> u8 {
    let mut action = Some(action);
    poll_fn(move |_| Poll::Ready(must!(action.take())())).await
}

async fn call<T>(action: impl FnOnce() -> T) -> T {
    later(action()).await
}

#[suspend]
async fn forwarded(mut data: Noisy) -> usize {
    for round in 0..2 {
        let outcome = call(|| Some(data)).await;
        note!(round);
        data = outcome.unwrap();
    }
    data.name().len()
}

fn main() {
    cancel_at_each(|| once(|| 7));
    cancel_at_each(|| forwarded(Noisy::new("data")));
}
