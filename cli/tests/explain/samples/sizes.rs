//! Prints the name and the `size_of_val` of each future.
#![allow(warnings)]

async fn pause() {}

async fn checksum(seed: u8) -> usize {
    let buffer = [seed; 16384];
    let length = buffer.len();
    pause().await; // in checksum
    length
}

async fn handle(request: String) -> usize {
    pause().await;
    checksum(1).await + request.len()
}

async fn boxed() -> usize {
    Box::pin(checksum(1)).await
}

struct Big([u8; 1000]);

async fn dropped() {
    let big = Big([0; 1000]);
    std::hint::black_box(&big);
    drop(big);
    pause().await;
}

async fn scoped() {
    {
        let big = Big([0; 1000]);
        std::hint::black_box(&big);
    }
    pause().await;
}

async fn shadows() {
    let x = (1u8, [2u16; 50]);
    let first = &x;
    pause().await;
    let x = String::new();
    let second = &x;
    let x = [0u64; 3];
    let third = &x;
    pause().await; // three of them
    drop((first, second, third));
}

async fn patterns((a, _): (u64, String), _: u16, mut r#type: u8, größe: u32) -> u64 {
    pause().await;
    r#type += 1;
    a + größe as u64
}

macro_rules! hidden {
    () => {
        pause().await
    };
}

async fn in_macro() -> u64 {
    let kept = 7;
    hidden!(); // here
    kept
}

async fn generic<T: Default, const N: usize>(_: impl Copy) -> [T; N] {
    let values = std::array::from_fn(|_| T::default());
    pause().await;
    values
}

async fn unused<T>(value: T) -> T {
    pause().await;
    value
}

struct Store<T>(T);

impl Store<u8> {
    async fn get(self) -> u8 {
        pause().await;
        self.0
    }
}

impl<T: Clone> Store<Vec<T>> {
    async fn copy(&self) -> Vec<T> {
        let copy = self.0.clone();
        pause().await;
        copy
    }
}

trait Serve {
    type Request;
    async fn serve(&self, request: Self::Request);
    async fn idle(&self) {
        pause().await
    }
}

impl<T> Serve for Store<T> {
    type Request = [u8; 40];
    async fn serve(&self, request: Self::Request) {
        pause().await;
        drop(request);
    }
}

mod inner {
    pub async fn handle() {
        let text = String::new();
        super::pause().await;
    }
}

fn block(name: String) -> impl Future<Output = usize> {
    async move {
        let numbers = [0u32; 9];
        pause().await;
        name.len() + numbers.len()
    }
}

fn closure() -> usize {
    let base = 5u32;
    let add = async |n: u64| {
        pause().await;
        n + base as u64
    };
    size_of_val(&add(1))
}

fn main() {
    let show = |name: &str, bytes: usize| println!("{name} {bytes}");
    show("pause", size_of_val(&pause()));
    show("checksum", size_of_val(&checksum(1)));
    show("handle", size_of_val(&handle(String::new())));
    show("boxed", size_of_val(&boxed()));
    show("dropped", size_of_val(&dropped()));
    show("scoped", size_of_val(&scoped()));
    show("shadows", size_of_val(&shadows()));
    show("patterns", size_of_val(&patterns((1, String::new()), 2, 3, 4)));
    show("in_macro", size_of_val(&in_macro()));
    generic::<u8, 2>(());
    show("generic", size_of_val(&generic::<u64, 9>('a')));
    show("Store::get", size_of_val(&Store(1).get()));
    show("Store::copy", size_of_val(&Store(vec![1]).copy()));
    show("Store::serve", size_of_val(&Store(1).serve([0; 40])));
    show("Serve::idle", size_of_val(&Store(1).idle()));
    show("inner::handle", size_of_val(&inner::handle()));
    show("block::{async block}", size_of_val(&block(String::new())));
    show("closure::{async closure}", closure());
}
