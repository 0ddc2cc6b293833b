//! Wake, cancel and complete, raced through the whole runtime in every order that loom can find.
//!
//! Besides each assertion, loom fails a model if two threads touch a job's future, output or joiner
//! without an order between them, and if every thread sleeps, which is what a lost wake-up leads to.

use std::cell::UnsafeCell;
use std::future::{pending, poll_fn};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::Duration;

use unawait_loom::{
    Dispatcher, Job, JobBuilder, JobError, Mutex, Semaphore, ThreadPool, block_on, channel,
    promise, scope, spawn, timeout, try_spawn, with_context, yield_now,
};

#[test]
fn a_wake_from_another_thread_is_never_lost() {
    model(|_| block_on(woken_by_threads(1)));
}

#[test]
fn two_wakes_never_run_a_job_twice_at_once() {
    model(|_| block_on(async { on_pool(2, woken_by_threads(1)).await.unwrap() }));
}

#[test]
fn wakes_race_with_each_other_and_with_completion() {
    model(|_| block_on(woken_by_threads(2)));
}

#[test]
fn cancel_races_with_completion() {
    model(|values| {
        let (kept, output) = (values.make(), values.make());
        block_on(async move {
            let job = on_pool(1, async move {
                yield_now().await;
                drop(kept);
                output
            });
            job.cancel();
            assert!(matches!(job.await, Ok(_) | Err(JobError::Cancelled)));
        });
    });
}

#[test]
fn a_cancelled_job_gives_a_value_exactly_if_it_has_returned_it() {
    model(|_| {
        let has_returned = Arc::new(AtomicUsize::new(0));
        let count = has_returned.clone();
        let result = block_on(async move {
            let job = on_pool(1, async move { count.fetch_add(1, Relaxed) });
            job.cancel();
            job.await
        });
        assert_eq!(usize::from(result.is_ok()), has_returned.load(Relaxed));
    });
}

#[test]
fn cancel_races_with_a_wake() {
    model(|values| {
        let (completer, promise) = promise();
        let (kept, sent) = (values.make(), values.make());
        let waking = thread::spawn(move || completer.complete(sent));
        block_on(async move {
            let job = spawn(async move {
                let _held = (kept, promise.await);
                pending::<()>().await;
            });
            yield_now().await;
            job.cancel();
            assert!(matches!(job.await, Err(JobError::Cancelled)));
        });
        waking.join().unwrap();
    });
}

#[test]
fn a_thread_outside_cancels_and_drops_the_handle() {
    model(|values| {
        let kept = values.make();
        let cancelling = block_on(async move {
            let job = spawn(async move {
                pending::<()>().await;
                drop(kept);
            });
            thread::spawn(move || job.cancel())
        });
        cancelling.join().unwrap();
    });
}

#[test]
fn dropping_the_handle_races_with_completion() {
    model(|values| {
        let output = values.make();
        block_on(async move { drop(on_pool(1, async move { output })) });
    });
}

#[test]
fn a_joiner_that_changes_its_mind_races_with_completion() {
    model(|values| {
        let output = values.make();
        block_on(async move {
            let mut job = on_pool(1, async move { output });
            if poll_once(&mut job).await.is_pending() {
                _ = poll_once(&mut job).await;
            }
        });
    });
}

#[test]
fn a_child_spawned_during_cancellation_is_cancelled_too() {
    model(|values| {
        let kept = values.make();
        block_on(async move {
            let job = on_pool(1, async move {
                spawn(async move {
                    pending::<()>().await;
                    drop(kept);
                });
            });
            job.cancel();
            assert!(matches!(job.await, Err(JobError::Cancelled)));
        });
    });
}

#[test]
fn a_failure_on_a_worker_ends_its_scope() {
    model(|_| {
        let result = block_on(scope(async {
            let builder = JobBuilder::new().on(&Dispatcher::pool(1));
            builder.try_spawn(async { Err::<(), _>("no luck") });
            pending::<()>().await;
        }));
        assert_eq!(result.unwrap_err().message(), "no luck");
    });
}

#[test]
fn a_failure_that_races_with_cancellation_is_not_lost() {
    model(|_| {
        let untold = Arc::new(AtomicUsize::new(0));
        let (failing, catching) = (untold.clone(), untold.clone());
        let outer = block_on(scope(async move {
            let inner = scope(async move {
                try_spawn(async move {
                    failing.fetch_add(1, Relaxed);
                    Err::<(), _>("no luck")
                });
            });
            let job = on_pool(1, async move {
                catching.fetch_sub(inner.await.is_err().into(), Relaxed);
            });
            job.cancel();
        }));
        assert_eq!(untold.load(Relaxed), usize::from(outer.is_err()));
    });
}

#[test]
fn a_waiter_that_is_cancelled_as_the_permit_arrives_passes_it_on() {
    model(|_| {
        let semaphore = Semaphore::new(1);
        let permit = semaphore.try_acquire();
        block_on(async {
            let mut first = Box::pin(semaphore.acquire());
            let mut second = Box::pin(semaphore.acquire());
            assert!(poll_once(&mut first).await.is_pending());
            assert!(poll_once(&mut second).await.is_pending());
            let releasing = thread::spawn(move || drop(permit));
            drop(first);
            drop(second.await);
            releasing.join().unwrap();
        });
        assert_eq!(semaphore.available(), 1);
    });
}

#[test]
fn a_receiver_that_is_cancelled_as_the_message_arrives_passes_it_on() {
    model(|_| {
        let (sender, receiver) = channel(0);
        block_on(async {
            let mut first = Box::pin(receiver.recv());
            assert!(poll_once(&mut first).await.is_pending());
            let sending = on_pool(1, async move { sender.send(7).await });
            drop(first);
            assert_eq!(receiver.recv().await, Some(7));
            assert_eq!(sending.await.unwrap(), Ok(()));
        });
    });
}

#[test]
fn a_send_is_delivered_exactly_if_it_has_returned() {
    fn race(capacity: usize) {
        let (sender, receiver) = channel(capacity);
        (0..capacity).for_each(|_| sender.try_send(0).unwrap());
        let receiving = thread::spawn(move || {
            let mut sum = 0;
            while let Some(number) = block_on(receiver.recv()) {
                sum += number;
            }
            sum
        });
        let has_returned = give_up_on(sender.send(1)).is_some();
        block_on(sender.send(10)).unwrap();
        drop(sender);
        assert_eq!(receiving.join().unwrap(), 10 + u32::from(has_returned));
    }
    model(|_| race(0));
    model(|_| race(1));
}

#[test]
fn a_recv_has_taken_a_message_exactly_if_it_has_returned() {
    model(|_| {
        let (sender, receiver) = channel(0);
        let sending = thread::spawn(move || block_on(sender.send(7)));
        let first = give_up_on(receiver.recv()).flatten();
        let second = block_on(receiver.recv());
        assert_eq!(
            (first.xor(second), sending.join().unwrap()),
            (Some(7), Ok(()))
        );
    });
}

#[test]
fn a_lock_that_is_given_up_leaves_the_mutex_free() {
    model(|_| {
        let counter = Arc::new(Mutex::new(0));
        let shared = counter.clone();
        let other = thread::spawn(move || *block_on(shared.lock()) += 1);
        let locked = give_up_on(counter.lock()).map(|mut count| *count += 1);
        other.join().unwrap();
        assert_eq!(
            *counter.try_lock().unwrap(),
            1 + u32::from(locked.is_some())
        );
    });
}

#[test]
fn a_closure_runs_exactly_if_its_submit_has_returned() {
    model(|_| {
        let (pool, runs) = (ThreadPool::with_queue(1, 1), Arc::new(AtomicUsize::new(0)));
        let counted = runs.clone();
        let has_returned = block_on(async {
            drop(pool.submit(|| ()).await);
            give_up_on(pool.submit(move || counted.fetch_add(1, Relaxed))).is_some()
        });
        assert_eq!(
            (runs.load(Relaxed), pool.queued()),
            (has_returned.into(), 0)
        );
    });
}

#[test]
fn a_scope_that_two_jobs_share_outlives_the_cancellation_of_the_first() {
    async fn finish(work: Arc<Mutex<Option<impl Future + Unpin>>>) {
        let mut work = work.lock().await;
        if let Some(unfinished) = &mut *work {
            unfinished.await;
        }
        *work = None;
    }
    model(|_| {
        block_on(async {
            let work = with_context(&Dispatcher::pool(1), async {});
            let work = Arc::new(Mutex::new(Some(Box::pin(work))));
            let first = spawn(finish(work.clone()));
            yield_now().await;
            first.cancel();
            finish(work).await;
        });
    });
}

#[test]
fn a_timeout_gives_a_value_exactly_if_with_context_has_returned_it() {
    long_model(|_| race_with_a_limit(|returns| returns));
}

#[test]
fn a_value_climbs_through_another_job_to_a_timeout() {
    long_model(|_| race_with_a_limit(|returns| with_context(&Dispatcher::main(), returns)));
}

#[test]
fn a_job_that_has_been_awaited_is_not_cut_short_by_a_timeout() {
    long_model(|_| {
        let limit = Duration::from_millis(1);
        let mut has_returned = false;
        let result = block_on(timeout(limit, async {
            let job = on_pool(1, async {});
            std::time::advance(limit);
            job.await.unwrap();
            has_returned = true;
        }));
        assert_eq!(result.is_ok(), has_returned);
    });
}

#[test]
fn a_job_that_has_been_awaited_is_not_cut_short_with_its_parent() {
    model(|_| {
        block_on(async {
            let (completer, has_awaited) = promise();
            let parent = spawn(async {
                on_pool(1, async {}).await.unwrap();
                completer.complete(());
            });
            has_awaited.await.unwrap();
            parent.cancel();
            assert!(parent.await.is_ok());
        });
    });
}

#[test]
fn a_mutex_orders_the_accesses_to_its_value() {
    model(|_| {
        let counter = Arc::new(Mutex::new(0));
        let shared = counter.clone();
        block_on(async {
            on_pool(1, async move { *shared.lock().await += 1 });
            *counter.lock().await += 1;
        });
        assert_eq!(*counter.try_lock().unwrap(), 2);
    });
}

/// Runs `body` in every order with at most `LOOM_MAX_PREEMPTIONS` preemptions, by default 2.
fn model(body: fn(&Values)) {
    explore(2, body);
}

/// A model of so many steps that a second preemption takes minutes, and so has to be asked for.
fn long_model(body: fn(&Values)) {
    explore(1, body);
}

fn explore(preemptions: usize, body: fn(&Values)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(move || {
        let values = Values::default();
        let lent = values.clone();
        thread::spawn(move || body(&lent)).join().unwrap();
        assert_eq!(Arc::strong_count(&values.0), 1, "each value drops once");
    });
}

/// Has a `timeout` run out while the future that `wrap` is given runs on a pool.
fn race_with_a_limit<F: Future<Output = u8>>(
    wrap: fn(Pin<Box<dyn Future<Output = u8> + Send>>) -> F,
) {
    let has_returned = Arc::new(AtomicUsize::new(0));
    let count = has_returned.clone();
    let returns = async move { count.fetch_add(1, Relaxed) as u8 };
    let limit = Duration::from_millis(1);
    let result = block_on(timeout(limit, async {
        let mut work = pin!(wrap(Box::pin(with_context(&Dispatcher::pool(1), returns))));
        if let Poll::Ready(value) = poll_once(&mut work).await {
            return value;
        }
        yield_now().await;
        std::time::advance(limit);
        work.await
    }));
    assert_eq!(usize::from(result.is_ok()), has_returned.load(Relaxed));
}

/// Counts the values that are alive.
#[derive(Clone, Debug, Default)]
struct Values(Arc<()>);

impl Values {
    fn make(&self) -> Self {
        self.clone()
    }
}

fn on_pool<T: Send>(workers: usize, future: impl Future<Output = T> + Send + 'static) -> Job<T> {
    JobBuilder::new()
        .on(&Dispatcher::pool(workers))
        .spawn(future)
}

async fn poll_once<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    poll_fn(|cx| Poll::Ready(Pin::new(&mut *future).poll(cx))).await
}

/// Polls `future` twice, and drops it.
fn give_up_on<F: Future>(future: F) -> Option<F::Output> {
    let mut future = pin!(future);
    (0..2).find_map(|_| {
        match future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        }
    })
}

/// Ends once each of `count` threads has set a flag and called its waker. No lock is involved, so
/// only the job's state can order the flag before the poll, and one poll after another.
fn woken_by_threads(count: usize) -> impl Future<Output = ()> + Send {
    let mut flags = Vec::new();
    let polls = UnsafeCell::new(());
    poll_fn(move |cx| {
        while flags.len() < count {
            let (flag, waker) = (Arc::new(AtomicBool::new(false)), cx.waker().clone());
            flags.push(flag.clone());
            thread::spawn(move || {
                flag.store(true, Release);
                waker.wake();
            });
        }
        let all_set = flags.iter().all(|flag| flag.load(Acquire));
        polls.get();
        if all_set {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
}
