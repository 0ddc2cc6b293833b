//! The machine finds `live.port` when it makes the closure, which then frees what that lies in.
use std::ops::Deref;
use unawait::suspend;

struct Config {
    port: u32,
}

struct Live(Box<Config>);

impl Deref for Live {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.0
    }
}

#[suspend]
async fn subject(mut live: Live) -> Option<u32> {
    std::future::ready(&live).await;
    let mut reload = || {
        live.0 = Box::new(Config { port: 2 });
        Some(live.port)
    };
    reload()
}

fn main() {}
