//! Values that a student comes to see.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use unawait::{delay, suspend, yield_now};

use crate::SECOND;

#[derive(Debug)]
struct Counter {
    count: u32,
}

impl Counter {
    #[suspend]
    async fn bump(&mut self, by: u32) -> u32 {
        self.count += by;
        yield_now().await;
        self.count
    }
}

#[suspend]
pub async fn tally() {
    let mut counter = Counter { count: 0 };
    let a = counter.bump(5).await;
    let mut list: Vec<u32> = Vec::new();
    for more in 0..2 {
        list.push(a + more);
        yield_now().await;
    }
    let title = format!("from {a}");
    upload(&title, &list).await;
}

/// A plain future, so all its bytes lie in its caller's frame.
async fn upload(title: &str, list: &[u32]) {
    let buffer = [0_u8; 16_384];
    delay(SECOND).await;
    println!("{title}: {list:?} in {} bytes", buffer.len());
}

#[suspend]
pub async fn exits() {
    for text in ["7", "x", "0"] {
        _ = reciprocal(text).await;
    }
}

#[suspend]
async fn reciprocal(text: &str) -> Result<u32, Box<dyn std::error::Error>> {
    let text = std::future::ready(text).await;
    let number: u32 = text.parse()?;
    if number == 0 {
        return Err("zero".into());
    }
    match number {
        1 => Ok(700),
        _ => Ok(700 / number),
    }
}

#[derive(Debug)]
struct Ring(OnceCell<Rc<Ring>>);

fn ring() -> Rc<Ring> {
    let ring = Rc::new(Ring(OnceCell::new()));
    ring.0.get_or_init(|| ring.clone());
    ring
}

/// Its frame is taller than the pane, and what changes is the end of its last row.
#[suspend]
pub async fn long_values() {
    let ring = ring();
    let [a, b, c, d, e, f, g, h] = [["a long text"; 8]; 8];
    let mut list = Vec::from_iter(0..500);
    yield_now().await;
    list.push(4242);
    yield_now().await;
    println!("{:?}", ([a, b, c, d, e, f, g, h].len(), list.len()));
    drop(ring);
}

struct Account(std::sync::Mutex<u32>);

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.lock().unwrap().fmt(f)
    }
}

#[suspend]
#[allow(clippy::await_holding_lock)]
pub async fn locking_debug() {
    static ACCOUNT: Account = Account(std::sync::Mutex::new(0));
    let account = &ACCOUNT;
    let balance = account.0.lock().unwrap();
    yield_now().await;
    drop(balance);
    println!("{account:?} in the account");
}
