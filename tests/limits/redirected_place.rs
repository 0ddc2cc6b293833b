//! An operand that awaits gives another value to a reference that the place before it has followed.
#![allow(warnings)]
use std::fmt::Write;
use std::future::ready;
use unawait::suspend;

#[suspend]
async fn index(mut rows: &Vec<u8>, other: &'static Vec<u8>) -> u8 {
    rows[{ rows = other; ready(0).await }]
}

#[suspend]
async fn update<'a>(mut text: &'a mut String, other: &'a mut String) {
    *text += { text = other; ready("x").await };
}

#[suspend]
async fn write<'a>(mut text: &'a mut String, other: &'a mut String) {
    _ = write!(text, "{}", { text = other; ready(1).await });
}

#[suspend]
async fn guard(mut rows: &Vec<u8>, other: &'static Vec<u8>) {
    match rows[0] {
        1 if ready(std::mem::replace(&mut rows, other).is_empty()).await => {}
        _ => {}
    }
}

fn main() {}
