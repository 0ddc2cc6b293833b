//! What `iter()` gives is no `Iterator`, so its `count` leaves it to the end of its scope.
mod probe;
use probe::*;
use unawait::suspend;

struct Store;
struct Cursor(Noisy);

impl Store {
    fn iter(&self) -> Cursor {
        Cursor(Noisy::new("cursor"))
    }
}

impl Cursor {
    fn count(&self) -> usize {
        self.0.name().len()
    }
}

#[suspend]
async fn subject(store: Store, names: &[Noisy]) -> usize {
    let cursor = store.iter();
    let count = cursor.count();
    let lengths = names.iter().map(|name| name.name().len());
    let total: usize = lengths.sum();
    pause().await;
    count + total + later(names.iter().skip(1).count()).await
}

fn main() {
    let names = [Noisy::new("a"), Noisy::new("bc")];
    cancel_at_each(|| subject(Store, &names));
}
