//! Futures under the usual macros and attributes. Prints the name and the `size_of_val` of each.
#![allow(unused)]

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use tokio::task::yield_now;

async fn large() -> usize {
    let buffer = [0u8; 3000];
    yield_now().await;
    buffer.len()
}

async fn racing() {
    let local = Rc::new(1);
    tokio::select! { // first race
        _ = large() => yield_now().await, // handler
        _ = yield_now() => {}
    }
    tokio::join!(yield_now(), yield_now()); // second race
}

async fn limited() {
    tokio::time::timeout(Duration::ZERO, large()).await;
}

#[tracing::instrument]
async fn traced(id: u32) -> usize {
    large().await // traced
}

#[async_trait::async_trait]
trait Serve {
    async fn serve(&self) -> usize;
}

struct Server;

#[async_trait::async_trait]
impl Serve for Server {
    async fn serve(&self) -> usize {
        large().await // served
    }
}

#[unawait::suspend]
async fn annotated() -> usize {
    let buffer = [0u8; 3000];
    yield_now().await;
    buffer.len()
}

async fn std_guards(mutex: &Mutex<u8>, lock: &RwLock<u8>, cell: &RefCell<u8>) {
    let a = mutex.lock().unwrap();
    let b = lock.read().unwrap();
    let c = lock.write().unwrap();
    let d = cell.borrow();
    let e = cell.borrow_mut();
    yield_now().await;
}

async fn parking_guards<T>(mutex: &parking_lot::Mutex<T>, lock: &parking_lot::RwLock<T>) {
    let a = mutex.lock();
    let b = lock.read();
    let c = lock.write();
    yield_now().await;
}

async fn temporary(mutex: &Mutex<Vec<u8>>) {
    for byte in mutex.lock().unwrap().iter() {
        yield_now().await;
    }
}

async fn parameter(guard: std::sync::MutexGuard<'_, u8>) {
    yield_now().await;
}

fn in_block(mutex: &Mutex<u8>) -> impl Future {
    async move {
        let guard = mutex.lock().unwrap();
        yield_now().await;
    }
}

async fn released(mutex: &Mutex<u8>) {
    let mut guard = mutex.lock().unwrap();
    *guard += 1;
    drop(guard);
    yield_now().await;
}

async fn forbidden() {
    let address = std::net::Ipv4Addr::LOCALHOST;
    yield_now().await;
    drop(address);
}

async fn entered() {
    let span = tracing::info_span!("work");
    let _inside = span.enter();
    yield_now().await;
}

async fn awaited_lock(mutex: &tokio::sync::Mutex<u8>) {
    let guard = mutex.lock().await;
    yield_now().await;
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let show = |name: &str, bytes: usize| println!("{name} {bytes}");
    show("large", size_of_val(&large()));
    show("racing", size_of_val(&racing()));
    show("limited", size_of_val(&limited()));
    show("traced", size_of_val(&traced(1)));
    show("Server::serve", size_of_val(&*Server.serve()));
    // It has the same body.
    show("annotated", size_of_val(&large()));
    yield_now().await; // in main
}
