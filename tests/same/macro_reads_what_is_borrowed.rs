//! A helper macro reads a variable that another still borrows, or gives a borrow of a field.
mod probe;
use probe::*;
use unawait::suspend;

use std::collections::BTreeMap;
use std::sync::Mutex;

macro_rules! check {
    ($condition:expr) => {
        if !$condition {
            return None;
        }
    };
}
macro_rules! some {
    ($value:expr) => {
        match $value {
            Some(value) => value,
            None => return None,
        }
    };
}
macro_rules! lock {
    ($mutex:expr) => {
        $mutex.lock().unwrap()
    };
}

#[suspend]
async fn trimmed() -> Option<usize> {
    let line = later(String::from(" word ")).await;
    let word = line.trim();
    check!(line.starts_with(' '));
    check!(line != "quit");
    Some(later(word).await.len())
}

struct Request {
    headers: BTreeMap<u8, String>,
    hits: Mutex<u32>,
    log: String,
}

fn request() -> Request {
    Request {
        headers: BTreeMap::from([(1, "a".into()), (2, "b".into())]),
        hits: Mutex::new(3),
        log: String::new(),
    }
}

#[suspend]
async fn two_fields(request: Request) -> Option<String> {
    let first = some!(request.headers.get(&1));
    let second = some!(request.headers.get(&2));
    pause().await;
    Some(format!("{first}{second}"))
}

#[suspend]
async fn locked(mut request: Request) -> u32 {
    pause().await;
    let hits = lock!(request.hits).pow(2);
    request.log.push('a');
    later(hits).await
}

fn main() {
    cancel_at_each(trimmed);
    cancel_at_each(|| two_fields(request()));
    cancel_at_each(|| locked(request()));
}
