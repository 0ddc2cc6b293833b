//! A closure gets its result's type from later code, or stands beside an awaited argument.
mod probe;
use probe::*;
use std::num::ParseIntError;
use std::sync::Arc;
use unawait::suspend;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ')
}

struct Retry<When>(Noisy, When);

impl<Old> Retry<Old> {
    fn when<When: Fn(&str) -> bool>(self, when: When) -> Retry<When> {
        Retry(self.0, when)
    }

    fn note(&mut self, of: impl Fn(&str) -> usize) -> &mut Self {
        println!("{}", of(self.0.name()));
        self
    }
}

impl<When: Fn(&str) -> bool> Retry<When> {
    async fn run(&self) -> bool {
        (self.1)(later(self.0.name()).await)
    }
}

fn retry(name: &str) -> Retry<()> {
    Retry(Noisy::new(name), ())
}

#[suspend]
async fn from_later_code(text: &str, port: Option<String>, id: Option<u8>) -> Result<(Vec<u8>, u16, Option<u64>), ParseIntError> {
    let numbers: Result<_, _> = later(words(text).map(|word| word.parse()).collect()).await;
    later((&port, &id)).await;
    let port = later(port.map(|it| it.parse().unwrap()).unwrap_or_default()).await;
    Ok((numbers?, port, id.map(|it| it.into())))
}

#[suspend]
async fn built() -> bool {
    retry("built").when(|name| name.is_empty()).note(|name| name.len()).run().await
}

struct Table(Noisy);

impl Table {
    fn find(&self, key: usize, of: impl FnOnce(&str) -> usize) -> usize {
        key + of(self.0.name())
    }
}

#[suspend]
async fn after_await(table: Arc<Table>, name: Option<Noisy>, _younger: Noisy) -> usize {
    table.find(later(1).await, |row| row.len()) + name.map_or(later(2).await, |it| it.name().len())
}

struct Maker<T>(Vec<T>);

impl<T: Default> Maker<T> {
    async fn make(self) -> Vec<T> {
        later(vec![T::default()]).await
    }
}

fn maker<T>() -> Maker<T> {
    Maker(Vec::new())
}

#[suspend]
async fn from_the_signature<T: Default>() -> impl IntoIterator<Item = T> {
    maker().make().await
}

fn decode<T: From<u8>>(byte: u8) -> Result<T, String> {
    Ok(byte.into())
}

#[suspend]
async fn decoded(byte: Result<u8, String>) -> Result<u64, String> {
    later(&byte).await;
    byte.and_then(|it| decode(it + 1))
}

fn main() {
    cancel_at_each(|| decoded(Ok(1)));
    cancel_at_each(|| from_later_code("1 2", Some("80".into()), Some(7)));
    cancel_at_each(built);
    cancel_at_each(|| after_await(Arc::new(Table(Noisy::new("table"))), Some(Noisy::new("name")), Noisy::new("younger")));
    println!("{:?}", Vec::from_iter(run(from_the_signature::<u8>())));
}
