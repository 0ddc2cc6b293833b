//! Variables without written types are used after an await and in a later branch, which the arms
//! have first. Some hold closures, which have another type in each copy of the body.
mod probe;
use probe::*;
use std::future::Future;
use std::pin::Pin;
use unawait::suspend;

#[suspend]
async fn plain(names: &[String]) -> usize {
    let mut seen = Vec::new();
    let mut longest = None;
    for name in names {
        if name.len() > 1 {
            pause().await;
            longest = Some(name);
        } else {
            seen.push(longest.unwrap_or(name));
        }
    }
    seen.len()
}

#[suspend]
async fn with_closures(names: &[String]) -> impl Fn() -> usize + use<> {
    let mut lengths = names.iter().map(|name| name.len());
    let mut waiting = Vec::new();
    let mut total = 0;
    for round in 0..3 {
        match round {
            0 => total += later(lengths.next()).await.unwrap(),
            _ if lengths.next().is_some() => waiting.push(async move { round }),
            _ => total += waiting.pop().unwrap().await,
        }
    }
    move || total
}

#[suspend]
async fn recursive(depth: u32) -> u32 {
    let mut inner = None::<Pin<Box<dyn Future<Output = u32>>>>;
    if depth > 0 {
        pause().await;
        inner = Some(Box::pin(recursive(depth - 1)));
    } else if inner.is_none() {
        return 0;
    }
    inner.unwrap().await + 1
}

#[suspend]
async fn subject() -> usize {
    let names = ["ab", "c"].map(String::from);
    let total = with_closures(&names).await;
    plain(&names).await + total() + recursive(2).await as usize
}

fn main() {
    cancel_at_each(subject);
}
