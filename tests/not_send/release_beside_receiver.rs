//! The call holds what the `Deref` of `stats` gives, though `release_dead` drops `buffer`.
use std::{cell::Cell, ops::Deref};
use unawait::suspend;

struct Local;

impl Deref for Local {
    type Target = Cell<u64>;

    fn deref(&self) -> &Cell<u64> {
        Box::leak(Box::default())
    }
}

#[suspend(release_dead)]
async fn subject(stats: Local, buffer: std::fs::File) {
    stats.set(std::future::ready(1).await);
}

fn check(file: std::fs::File) -> impl Send {
    subject(Local, file)
}

fn main() {}
