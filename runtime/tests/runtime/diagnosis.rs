use std::future::{pending, poll_fn};
use std::pin::{Pin, pin};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use unawait::*;

use crate::{Log, assert_mentions, complaint_of, panic_of, seconds};

/// Long enough for the runtime to look for a deadlock several times.
const A_WHILE: Duration = Duration::from_millis(150);

/// The place of the line in this file that ends with the comment `mark`.
fn place(mark: &str) -> String {
    let mut lines = include_str!("diagnosis.rs").lines();
    let index = lines.position(|line| line.ends_with(&format!("// {mark}")));
    format!("diagnosis.rs:{}", index.unwrap() + 1)
}

fn impatient() -> Runtime {
    Runtime::simulated(Simulation::new().patience(Duration::from_millis(20)))
}

#[suspend]
async fn lock_both(first: Arc<Mutex<()>>, second: Arc<Mutex<()>>) {
    let _first = first.lock().await;
    yield_now().await;
    let _second = second.lock().await; // second lock
}

#[suspend]
async fn cross_locks() {
    let (a, b) = (Arc::new(Mutex::new(())), Arc::new(Mutex::new(())));
    let named = JobBuilder::new().name("ab");
    named.spawn(lock_both(a.clone(), b.clone())); // spawn ab
    spawn(lock_both(b, a));
}

#[suspend]
async fn forget_waker() {
    pending::<()>().await; // no waker
}

#[suspend]
async fn hog(time: Duration) {
    yield_now().await; // before the hog
    block_for(time);
}

#[test]
fn a_deadlock_names_each_job_and_what_it_waits_for() {
    let message = panic_of(|| impatient().block_on(cross_locks()));
    let job = "job 1 \"ab\" (`lock_both`";
    assert_mentions(
        &message,
        &["deadlock", job, &place("spawn ab"), "waits for a mutex"],
    );
}

#[test]
fn a_lost_waker_is_found_on_the_real_clock_and_the_jobs_are_dropped() {
    let log = Log::default();
    let program = async {
        let _witness = log.on_drop("dropped");
        spawn(forget_waker()).await // spawn forgetful
    };
    let message = panic_of(|| block_on(program));
    assert_mentions(
        &message,
        &["lost waker", "`forget_waker`", &place("spawn forgetful")],
    );
    assert_eq!(log.take(), ["dropped"]);
}

#[test]
fn a_deadlock_on_a_pool_is_found() {
    let program = with_context(&Dispatcher::pool(2), forget_waker());
    assert_mentions(
        &panic_of(|| block_on(program)),
        &["lost waker", "`with_context`"],
    );
}

/// The deadlock never ends, so it runs in a second process of this test.
#[test]
fn a_likely_deadlock_is_mentioned_while_another_thread_exists() {
    if std::env::var_os("STUCK").is_some() {
        thread::spawn(|| thread::sleep(seconds(60)));
        return block_on(cross_locks());
    }
    let text = complaint_of("a_likely_deadlock", 3);
    assert_mentions(&text, &["no job has moved for 3s", "`lock_both`"]);
}

#[test]
fn a_long_listing_is_cut() {
    let program = async { (0..1000).for_each(|_| drop(spawn(pending::<()>()))) };
    let message = panic_of(|| block_on(program));
    assert!(message.lines().count() < 100 && message.ends_with("more"));
}

#[test]
fn there_is_no_alarm_while_a_thread_has_the_waker() {
    let (completer, promise) = promise();
    thread::spawn(|| {
        thread::sleep(A_WHILE);
        completer.complete(7);
    });
    assert_eq!(block_on(promise), Ok(7));
}

#[test]
fn there_is_no_alarm_while_a_worker_is_busy() {
    let program = with_context(&Dispatcher::blocking(), async {
        thread::sleep(A_WHILE);
        delay(A_WHILE).await;
        7
    });
    assert_eq!(block_on(program), 7);
}

#[test]
fn there_is_no_alarm_while_an_older_thread_could_cancel_or_unlock() {
    static MUTEX: Mutex<u32> = Mutex::new(7);
    let (sender, errands) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
    let runtime = thread::spawn(move || {
        block_on(async {
            let guard = MUTEX.lock().await;
            sender.send(Box::new(|| drop(guard))).unwrap();
            let value = *MUTEX.lock().await;
            let job = spawn(pending::<()>());
            sender.send(Box::new(move || job.cancel())).unwrap();
            value
        })
    });
    for errand in errands {
        thread::sleep(A_WHILE);
        errand();
    }
    assert_eq!(runtime.join().unwrap(), 7);
}

#[test]
fn spawn_outside_a_runtime_names_its_line() {
    let message = panic_of(|| spawn(async {})); // outside
    assert_mentions(
        &message,
        &["`spawn`", &place("outside"), "outside a runtime"],
    );
}

#[test]
fn spawn_local_on_a_pool_is_refused() {
    let program = with_context(&Dispatcher::pool(1), async {
        spawn_local(async {}); // local
    });
    let message = panic_of(|| block_on(program));
    assert_mentions(&message, &["`spawn_local`", &place("local"), "not `Send`"]);
}

#[test]
fn a_nested_block_on_names_the_job_the_function_and_the_line() {
    #[suspend]
    async fn nest() {
        block_on(async {}); // nested
    }
    let program = async { drop(JobBuilder::new().name("inner").spawn(nest())) };
    let message = panic_of(|| block_on(program));
    assert_mentions(
        &message,
        &["nested `block_on`", "\"inner\" (`nest`", &place("nested")],
    );
}

fn stalls(program: impl Future) -> Vec<Stall> {
    let (sender, stalls) = mpsc::channel();
    let report = move |stall| sender.send(stall).unwrap();
    let runtime = Runtime::simulated(Simulation::new());
    runtime.watchdog(seconds(1), report).block_on(program);
    stalls.try_iter().collect()
}

#[test]
fn the_watchdog_reports_only_a_step_that_is_too_long() {
    let stalls = stalls(async {
        JobBuilder::new().name("hog").spawn(hog(seconds(2)));
        spawn(hog(seconds(1)));
        spawn(delay(seconds(9)));
        with_context(&Dispatcher::blocking(), hog(seconds(9))).await;
    });
    let [stall] = &stalls[..] else {
        panic!("{stalls:?}");
    };
    assert_eq!(stall.held(), seconds(2));
    assert_mentions(&stall.to_string(), &["job 1 \"hog\" (`hog`", "for 2.0s"]);
}

/// The step ends only once it has been reported.
#[test]
fn the_watchdog_reports_a_step_that_is_still_stuck() {
    let (sender, stalls) = mpsc::channel();
    let report = move |stall| _ = sender.send(stall);
    let runtime = Runtime::new().watchdog(Duration::from_millis(10), report);
    let stall = runtime.block_on(async { stalls.recv_timeout(seconds(60)).unwrap() });
    assert_mentions(&stall.to_string(), &["job 0 \"main\""]);
}

#[test]
fn a_deadlock_names_who_holds_each_mutex() {
    let message = panic_of(|| impatient().block_on(cross_locks()));
    let line_of = |job| {
        message
            .lines()
            .find(|line| line.trim().starts_with(job))
            .unwrap()
    };
    assert_mentions(line_of("job 1 "), &["waits for a mutex, which job 2 holds"]);
    assert_mentions(
        line_of("job 2 "),
        &["waits for a mutex, which job 1 \"ab\" holds"],
    );

    let mutex = Mutex::new(());
    let twice = async { drop((mutex.lock().await, scope(mutex.lock()).await)) };
    assert_mentions(
        &panic_of(|| impatient().block_on(twice)),
        &["which it holds itself"],
    );
}

#[test]
fn there_is_no_alarm_while_a_thread_shares_the_handle_that_is_awaited() {
    let end = block_on(async {
        let job = Arc::new(std::sync::Mutex::new(spawn(pending::<()>())));
        let shared = job.clone();
        thread::spawn(move || {
            thread::sleep(A_WHILE);
            shared.lock().unwrap().cancel();
        });
        poll_fn(|context| Pin::new(&mut *job.lock().unwrap()).poll(context)).await
    });
    assert!(matches!(end, Err(JobError::Cancelled)));
}

#[test]
fn there_is_no_alarm_while_a_thread_could_unlock_what_a_job_waits_for_among_other_things() {
    static MUTEX: Mutex<()> = Mutex::new(());
    block_on(async {
        let guard = MUTEX.lock().await;
        thread::spawn(|| {
            thread::sleep(A_WHILE);
            drop(guard);
        });
        let mut lock = pin!(MUTEX.lock());
        let mut never = pin!(with_context(&Dispatcher::main(), pending::<()>()));
        let either = poll_fn(|cx| {
            let locked = lock.as_mut().poll(cx);
            assert!(never.as_mut().poll(cx).is_pending());
            locked
        });
        drop(either.await);
    });
}
