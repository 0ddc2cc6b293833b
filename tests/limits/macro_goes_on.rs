//! A macro of the user's is called `todo!`, and control goes on after it.
#![allow(warnings)]
use unawait::{suspend, yield_now as pause};

macro_rules! todo {
    ($message:literal) => {
        eprintln!($message)
    };
}

#[suspend]
async fn run(pair: (String, String), early: bool) -> String {
    std::future::ready(&pair).await;
    if early {
        drop(pair.0);
        todo!("log this");
    }
    pause().await;
    pair.1
}

fn main() {}
