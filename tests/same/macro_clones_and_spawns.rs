//! Helper macros that declare a clone under the same name, move into a block, or consume a `String`.
mod probe;
use probe::*;
use std::rc::Rc;
use unawait::suspend;

macro_rules! clone {
    ($($name:ident),*) => {
        $(let $name = $name.clone();)*
    };
}

macro_rules! spawn {
    ($value:expr) => {
        Box::pin(async move { $value })
    };
}

macro_rules! pair {
    ($key:literal => $value:expr) => {
        ($key, $value)
    };
}

#[suspend]
async fn clones(store: Rc<Noisy>) -> usize {
    let mut tasks = Vec::new();
    for _ in 0..2 {
        clone!(store);
        tasks.push(async move { store.touch() });
        pause().await;
    }
    let last = {
        clone!(store);
        pause().await;
        move || store.touch()
    };
    last();
    Rc::strong_count(&store)
}

#[suspend]
async fn spawns(name: String) -> usize {
    let task = spawn!(name.len());
    pause().await;
    task.await
}

#[suspend]
async fn consumes(token: String) -> (&'static str, String) {
    later(&token).await;
    let header = pair!("auth" => token);
    later(header).await
}

fn main() {
    cancel_at_each(|| clones(Rc::new(Noisy::new("store"))));
    cancel_at_each(|| spawns("name".into()));
    cancel_at_each(|| consumes("token".into()));
}
