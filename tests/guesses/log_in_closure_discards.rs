//! The closure takes nothing, since this `debug!` throws its arguments away. The machine would forget the field.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! debug {
    ($($arguments:tt)*) => { () };
}

#[suspend]
async fn subject(pair: (String, String)) {
    ready(&pair).await;
    let log = move || debug!("{}", pair.0);
    ready(log()).await;
}

#[suspend]
async fn after_another(count: &usize, pair: (String, String)) {
    ready((&count, &pair)).await;
    let log = move || debug!("{}", count + pair.0.len());
    ready(log()).await;
}

fn main() {}
