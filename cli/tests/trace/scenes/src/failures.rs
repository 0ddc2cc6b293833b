//! Programs that go wrong.

use std::sync::Arc;
use std::time::Duration;

use unawait::{Dispatcher, JobBuilder, Mutex, block_for, block_on, delay, suspend, timeout};
use unawait::{with_context, yield_now};

use crate::{SECOND, divide_by, plain};

#[suspend]
pub async fn average(marks: Vec<u32>) {
    yield_now().await;
    println!("{}", plain::mean(&marks));
}

pub fn unwrap_in_main() {
    let number = block_on(parse("twelve")).unwrap();
    println!("{number}");
}

#[suspend]
async fn parse(text: &str) -> Result<u32, std::num::ParseIntError> {
    yield_now().await;
    let number: u32 = text.parse()?;
    Ok(number + 1)
}

#[suspend]
pub async fn impatient() {
    _ = timeout(SECOND, go_between()).await;
}

async fn go_between() {
    divide_by(0).await;
}

#[suspend]
pub async fn elsewhere() {
    with_context(&Dispatcher::pool(2), divide_by(0)).await;
}

#[suspend]
pub async fn endless() {
    JobBuilder::new().name("spinner").spawn(spin());
    delay(60 * SECOND).await;
}

#[suspend]
async fn spin() {
    yield_now().await;
    loop {
        std::thread::park();
    }
}

#[suspend]
pub async fn share_a_std_mutex() {
    let mutex = Arc::new(std::sync::Mutex::new(0));
    let _guard = mutex.lock();
    let job = JobBuilder::new().name("second").spawn(add(mutex.clone()));
    job.await.unwrap();
}

#[suspend]
async fn add(mutex: Arc<std::sync::Mutex<u32>>) {
    *mutex.lock().unwrap() += 1;
}

#[suspend]
pub async fn dine() {
    let [fork, knife] = [(); 2].map(|()| Arc::new(Mutex::new(())));
    let (ada, bob) = (JobBuilder::new().name("ada"), JobBuilder::new().name("bob"));
    ada.spawn(fork_first(fork.clone(), knife.clone()));
    bob.spawn(knife_first(fork, knife));
}

#[suspend]
async fn fork_first(fork: Arc<Mutex<()>>, knife: Arc<Mutex<()>>) {
    let _fork = fork.lock().await;
    yield_now().await;
    let _knife = knife.lock().await;
}

#[suspend]
async fn knife_first(fork: Arc<Mutex<()>>, knife: Arc<Mutex<()>>) {
    let _knife = knife.lock().await;
    yield_now().await;
    let _fork = fork.lock().await;
}

#[suspend]
pub async fn siblings() {
    JobBuilder::new().name("steady").spawn(delay(60 * SECOND));
    JobBuilder::new().name("faulty").spawn(divide_by(0));
    delay(60 * SECOND).await;
}

#[suspend]
pub async fn refused() {
    JobBuilder::new().name("steady").spawn(delay(60 * SECOND));
    JobBuilder::new().name("faulty").try_spawn(parse("twelve"));
    delay(60 * SECOND).await;
}

#[suspend]
pub async fn forever() {
    block_for(Duration::MAX);
}

/// As a server does that has no clients.
#[suspend]
pub async fn idle() {
    unawait::delay(Duration::from_secs(3600)).await;
}

#[suspend]
pub async fn countdown() -> u32 {
    let mut d = 5;
    yield_now().await;
    d -= std::hint::black_box(5);
    100 / d
}

#[suspend]
pub async fn late_panic() {
    JobBuilder::new().name("innocent").spawn(async {
        for _ in 0..100 {
            yield_now().await;
        }
    });
    delay(SECOND).await;
    JobBuilder::new().name("faulty").spawn(divide_by(0));
}

/// The readers are older than the two jobs that they wait behind.
#[suspend]
pub async fn readers(has_heartbeat: bool) {
    let [fork, knife] = [(); 2].map(|()| Arc::new(Mutex::new(())));
    for _ in 0..4 {
        let fork = fork.clone();
        JobBuilder::new().name("reader").spawn(async move {
            delay(SECOND / 20).await;
            drop(fork.lock().await);
        });
    }
    let (ada, bob) = (JobBuilder::new().name("ada"), JobBuilder::new().name("bob"));
    ada.spawn(fork_first(fork.clone(), knife.clone()));
    bob.spawn(knife_first(fork, knife));
    if has_heartbeat {
        loop {
            delay(SECOND / 5).await;
        }
    }
}

#[suspend]
pub async fn std_deadlock() {
    static LOCKS: [std::sync::Mutex<()>; 2] = [const { std::sync::Mutex::new(()) }; 2];
    static BOTH_HOLD_ONE: std::sync::Barrier = std::sync::Barrier::new(2);
    let pool = Dispatcher::pool(2);
    for (name, first) in [("ada", 0), ("bob", 1)] {
        JobBuilder::new().name(name).on(&pool).spawn(async move {
            let _first = LOCKS[first].lock();
            BOTH_HOLD_ONE.wait();
            let _second = LOCKS[1 - first].lock();
        });
    }
    delay(60 * SECOND).await;
}
