//! `Put { key }` looks like a struct's pattern, and is that of an imported variant.
mod probe;
use Command::*;
use probe::*;
use unawait::suspend;

enum Command {
    Put { key: Noisy, value: Option<Noisy> },
    Quit,
}

fn put(value: Option<Noisy>) -> Command {
    Put { key: Noisy::new("key"), value }
}

#[suspend]
async fn by_match(command: Command) -> usize {
    later(&command).await;
    match command {
        Put { key, value: None } => later(&key).await.name().len(),
        Put { key, .. } => later(key).await.name().len(),
        Quit => 0,
    }
}

#[suspend]
async fn by_let(first: Command, second: Command) -> usize {
    later((&first, &second)).await;
    if let Put { value, .. } = first {
        later(&value).await;
    }
    let Put { key, .. } = second else { return 0 };
    later(&key).await.name().len()
}

#[suspend]
async fn with_test(command: Command) -> usize {
    later(&command).await;
    match command {
        Put { key, value: Some(_) } => later(&key).await.name().len(),
        _ => 0,
    }
}

fn main() {
    cancel_at_each(|| with_test(put(Some(Noisy::new("value")))));
    cancel_at_each(|| by_match(put(None)));
    cancel_at_each(|| by_match(put(Some(Noisy::new("value")))));
    cancel_at_each(|| by_let(put(Some(Noisy::new("value"))), put(None)));
    cancel_at_each(|| by_let(Quit, Quit));
}
