//! Chains of calls on a stream or a future, with closures that get their types from the chain.
mod probe;
use futures::future::{FutureExt, TryFutureExt, ready};
use futures::stream::{self, Stream, StreamExt, TryStreamExt};
use probe::*;
use unawait::suspend;

struct Store(Noisy);

impl Store {
    async fn get(&self, key: &str) -> usize {
        later(key.len() + self.0.name().len()).await
    }

    fn rows(&self) -> impl Stream<Item = Result<Noisy, String>> {
        stream::iter([Ok(Noisy::new("1")), Ok(Noisy::new("2"))])
    }
}

fn rest<S>(stream: &mut S) -> &mut S {
    stream
}

#[suspend]
async fn captures(store: Store, keys: Vec<String>, least: usize) -> (Vec<usize>, usize, usize) {
    let mut bytes = 0;
    let sizes = stream::iter(&keys).map(|key| store.get(key)).buffered(2).collect().await;
    let long = stream::iter(keys).inspect(|key| bytes += key.len()).filter(|key| ready(key.len() > least)).count().await;
    (sizes, long, bytes)
}

#[suspend]
async fn inferred_from_the_end(store: &Store) -> Result<(Vec<String>, Vec<usize>), String> {
    let names = stream::iter(["a", "b"]).map(|name| name.into()).collect().await;
    let numbers = store.rows().and_then(|row| async move { Ok(row.name().len()) }).try_collect().await?;
    Ok((names, numbers))
}

#[suspend]
async fn awaited_argument(store: &Store, id: u32) -> Result<usize, String> {
    let mut rows = store.rows();
    let first: Vec<_> = rest(&mut rows).take(later(1).await).try_collect().await?;
    let sizes: Vec<_> = store.rows().map_ok(|row| later(Ok(row.name().len()))).try_buffered(later(2).await).try_collect().await?;
    later(Err(format!("{first:?} {sizes:?}"))).inspect_err(|error| println!("{id}: {error}")).await
}

#[suspend]
async fn named_like_ours(key: String) -> usize {
    ready(key).boxed().await.len()
}

#[suspend]
async fn from_variable(names: impl Stream<Item = Result<&'static str, u8>>) -> Result<Vec<String>, u8> {
    names.and_then(|name| futures::future::ok(name.into())).try_collect().await
}

fn main() {
    show(from_variable(stream::iter([Ok("name")])));
    show(named_like_ours("key".into()));
    let store = || Store(Noisy::new("store"));
    cancel_at_each(|| captures(store(), vec!["a".into(), "bc".into()], 1));
    let store = store();
    cancel_at_each(|| inferred_from_the_end(&store));
    cancel_at_each(|| awaited_argument(&store, 7));
}
