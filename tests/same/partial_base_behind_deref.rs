//! The `Deref` of a `..base` runs on the variable itself, which it may change.
mod probe;
use probe::*;
use std::cell::LazyCell;
use unawait::suspend;

#[derive(Debug)]
struct Config {
    port: u32,
    retries: u32,
}

#[suspend]
async fn subject() -> u32 {
    let source = Noisy::new("source");
    let defaults = LazyCell::new(move || {
        drop(source);
        Config {
            port: 80,
            retries: 3,
        }
    });
    later(&defaults).await;
    let config = Config {
        port: 1,
        ..*defaults
    };
    config.port + config.retries
}

fn main() {
    cancel_at_each(subject);
}
