//! A type that only the result names need not outlive the future. A parameter may be a pattern.
mod probe;
use async_trait::async_trait;
use probe::*;
use unawait::suspend;

#[async_trait]
trait Store<T> {
    async fn load(&self) -> Option<T>;
    async fn count(pair: &mut (u8, u8)) -> u8;
}

#[async_trait]
impl<T: Default> Store<T> for Noisy {
    #[suspend]
    async fn load(&self) -> Option<T> {
        later(self.name()).await.chars().next()?;
        Some(T::default())
    }

    #[suspend]
    async fn count(&mut (ref mut left, ref right): &mut (u8, u8)) -> u8 {
        *later(left).await += 1;
        *right
    }
}

fn main() {
    let store = Noisy::new("store");
    cancel_at_each(|| Store::<u8>::load(&store));
    show(<Noisy as Store<u8>>::count(&mut (1, 2)));
}
