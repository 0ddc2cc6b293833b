//! Prints the texts that users store, for functions of many kinds.
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Debug;

use unawait::inspect::Stepper;
use unawait::{Coroutine, suspend, yield_now};

#[derive(Debug, Default)]
struct Order {
    id: u32,
    items: Vec<String>,
}

impl Order {
    #[suspend]
    async fn total(&self, prices: &HashMap<&str, u32>) -> Option<u32> {
        let mut total = 0;
        for item in &self.items {
            total += later(*prices.get(item.as_str())?).await;
        }
        Some(total)
    }

    #[suspend]
    async fn add(&mut self, item: &str) {
        let item = later(item.to_owned()).await;
        self.items.push(item);
        yield_now().await;
    }
}

#[suspend]
async fn later<T>(value: T) -> T {
    yield_now().await;
    value
}

#[suspend]
async fn retry(most: u32) -> Result<String, String> {
    let mut attempt = 0;
    loop {
        let answer = later(if attempt < 2 { Err("busy") } else { Ok("done") }).await;
        match answer {
            Ok(text) => return Ok(format!("{text} after {}", later(attempt).await)),
            Err(error) if attempt == most => return Err(error.to_owned()),
            Err(_) => attempt += 1,
        }
    }
}

#[suspend]
async fn borrowing(text: String, log: &RefCell<Vec<usize>>) -> usize {
    let word = text.trim();
    let guard = log.borrow();
    let count = later(word.len()).await + later(guard.len()).await;
    drop(guard);
    if count > 3 {
        yield_now().await;
    }
    count + word.len()
}

#[suspend]
async fn in_parts(order: Order) -> (u32, usize) {
    let items = order.items;
    yield_now().await;
    let count = |extra: usize| items.len() + extra;
    (order.id, count(later(1).await))
}

macro_rules! twice {
    ($value:expr) => {
        later($value).await * 2
    };
}

#[suspend]
async fn with_macro(number: u32) -> u32 {
    let doubled = twice!(number);
    while later(false).await {}
    doubled + number
}

#[suspend(release_dead)]
async fn releasing(order: Order, _kept: Order) -> u32 {
    let id = order.id;
    yield_now().await;
    id
}

fn print<T: Debug, Source>(call: Coroutine<T, Source>) {
    println!("{}", call.outline());
    let mut stepper = Stepper::new(call);
    loop {
        println!("{}", stepper.snapshot());
        if let std::task::Poll::Ready(result) = stepper.step() {
            return println!("= {result:?}\n");
        }
    }
}

fn main() {
    let mut order = Order::default();
    print(order.add("tea"));
    print(order.total(&HashMap::from([("tea", 3)])));
    print(retry(3));
    print(borrowing(" word ".to_owned(), &RefCell::new(vec![1])));
    print(in_parts(order));
    print(with_macro(4));
    print(releasing(Order::default(), Order::default()));
}
