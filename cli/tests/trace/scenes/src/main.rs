//! One small program for each way that a traced run can go. The first argument chooses.

mod crowds;
mod failures;
mod plain;
mod values;

use std::time::Duration;

use unawait::inspect::Stepper;
use unawait::{Dispatcher, JobBuilder, block_for, block_on, delay, simulate, suspend};
use unawait::{spawn, timeout, with_context, yield_now};

const SECOND: Duration = Duration::from_secs(1);

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("report") => simulate(report(7)),
        Some("threads") => simulate(hop()),
        Some("nameless") => block_on(nameless()),
        Some("sleep") => block_on(sleep()),
        Some("panic") => simulate(divide_by(0)),
        Some("deadlock") => simulate(deadlock()),
        Some("real-deadlock") => block_on(deadlock()),
        Some("markup") => simulate(markup()),
        Some("long") => block_on(long()),
        Some("deep") => assert_eq!(block_on(depth(1_000_000)), 1_000_000),
        Some("hang") => block_on(hang()),
        Some("abort") => block_on(abort()),
        Some("namesakes") => block_on(namesakes()),
        Some("by-hand") => by_hand(),
        Some("helper") => simulate(failures::average(Vec::new())),
        Some("unwrap") => failures::unwrap_in_main(),
        Some("impatient") => simulate(failures::impatient()),
        Some("elsewhere") => simulate(failures::elsewhere()),
        Some("endless") => block_on(failures::endless()),
        Some("std-mutex") => block_on(failures::share_a_std_mutex()),
        Some("dine") => simulate(failures::dine()),
        Some("siblings") => block_on(failures::siblings()),
        Some("refused") => simulate(failures::refused()),
        Some("forever") => block_on(failures::forever()),
        Some("idle") => block_on(failures::idle()),
        Some("forever-simulated") => simulate(failures::forever()),
        Some("guests") => simulate(crowds::guests()),
        Some("runs") => crowds::runs(),
        Some("wordy") => simulate(crowds::wordy()),
        Some("queue") => simulate(crowds::queue()),
        Some("tasks") => crowds::tasks(),
        Some("values") => simulate(values::tally()),
        Some("exits") => simulate(values::exits()),
        Some("long-values") => simulate(values::long_values()),
        Some("locking-debug") => simulate(values::locking_debug()),
        Some("colours") => println!("\x1b[1;31mred\x1b[0m and plain"),
        Some("breakfast") => simulate(crowds::breakfast()),
        Some("countdown") => _ = simulate(failures::countdown()),
        Some("late-panic") => simulate(failures::late_panic()),
        Some("readers") => simulate(failures::readers(false)),
        Some("heartbeat") => block_on(failures::readers(true)),
        Some("std-deadlock") => block_on(failures::std_deadlock()),
        _ => println!("no scene"),
    }
}

#[suspend]
async fn report(id: u32) {
    JobBuilder::new().name("hog").spawn(hog());
    let rows: Vec<u32> = load(id).await;
    let total: u32 = rows.iter().sum();
    println!("loaded");
    let late = timeout(SECOND, load(total)).await.is_err();
    println!("total {total}, late {late}");
}

#[suspend]
async fn load(id: u32) -> Vec<u32> {
    delay(2 * SECOND).await;
    vec![id; 3]
}

#[suspend]
async fn hog() {
    block_for(3 * SECOND);
}

#[suspend]
async fn hop() {
    with_context(&Dispatcher::pool(1), load(1)).await;
}

/// A thread gets its lane by waking a job. So this one starts only when the job waits.
#[suspend]
async fn nameless() {
    let (completer, done) = unawait::promise();
    spawn(async move { std::thread::spawn(|| completer.complete(())) });
    done.await.unwrap();
}

#[suspend]
async fn sleep() {
    JobBuilder::new().name("patient").spawn(yield_now());
    std::thread::sleep(SECOND / 5);
}

#[suspend]
async fn divide_by(divisor: u32) {
    println!("{}", quotient(12, divisor).await);
}

#[suspend]
async fn quotient(dividend: u32, divisor: u32) -> u32 {
    yield_now().await;
    dividend / divisor
}

#[suspend]
async fn deadlock() {
    let job = JobBuilder::new().name("greedy").spawn(lock_twice(2));
    job.await.unwrap();
}

#[suspend]
async fn lock_twice(times: u32) {
    let mutex = unawait::Mutex::new(());
    let _first = mutex.lock().await;
    let _second = mutex.lock().await;
    println!("locked {times} times");
}

#[suspend]
async fn markup() {
    let text = "</script><!--<script><img src=x onerror=alert(1)> /* trace */ \\ größe\u{2028}";
    JobBuilder::new().name(text).spawn(async {});
    yield_now().await;
    println!("{text}");
}

#[suspend]
async fn long() {
    for _ in 0..5_000 {
        spawn(depth(5));
    }
    yield_now().await;
}

#[suspend]
async fn depth(levels: u32) -> u32 {
    if levels == 0 {
        yield_now().await;
        return 0;
    }
    Box::pin(depth(levels - 1)).await + 1
}

#[suspend]
async fn hang() {
    println!("about to hang");
    std::thread::sleep(60 * SECOND);
}

#[suspend]
async fn abort() {
    yield_now().await;
    std::process::abort();
}

enum Label {
    Start,
}

#[suspend]
async fn namesakes() {
    #[suspend]
    async fn inner() {}
    let label = &Label::Start;
    match *label {
        Label::Start => inner().await,
    }
}

/// No runtime: a coroutine is polled on its own, and then handed to another as its callee.
fn by_hand() {
    #[suspend]
    async fn adopt() -> u32 {
        let mut started = quotient(6, 3);
        let waker = std::task::Waker::noop();
        let first =
            std::pin::Pin::new(&mut started).poll(&mut std::task::Context::from_waker(waker));
        assert!(first.is_pending());
        started.await
    }
    println!("{:?}", Stepper::new(adopt()).step());
}
