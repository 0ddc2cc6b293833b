use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;

use unawait::*;

use crate::{Log, assert_mentions, fail, panic_of, poll_once, seconds, seeded, thread_name};

#[test]
fn with_context_goes_there_and_back() {
    block_on(async {
        let home = thread_name();
        let away = with_context(&Dispatcher::pool(1), async {
            let visit = with_context(&Dispatcher::main(), async { thread_name() }).await;
            let child = spawn(async { thread_name() }).await.unwrap();
            [visit, child, thread_name()]
        });
        assert_eq!(away.await, [&home, "worker-1", "worker-1"]);
        assert_eq!(thread_name(), home);
    });
}

#[test]
fn with_context_is_cancelled_with_its_caller() {
    let log = Log::default();
    let away = with_context(&Dispatcher::pool(1), log.until_cancelled("away"));
    assert!(simulate(timeout(seconds(1), away)).is_err());
    assert_eq!(log.take(), ["away"]);
}

#[test]
fn with_context_hands_a_panic_to_its_caller() {
    let away = with_context(&Dispatcher::blocking(), async { fail("boom") });
    assert_eq!(block_on(scope(away)).unwrap_err().message(), "boom");
}

#[test]
fn the_jobs_of_a_pool_really_run_at_the_same_time() {
    let (pool, barrier) = (Dispatcher::pool(3), Arc::new(Barrier::new(3)));
    let names = block_on(with_context(&pool, async move {
        let meet = |barrier: Arc<Barrier>| async move {
            barrier.wait();
            thread_name()
        };
        join_all((0..3).map(|_| spawn(meet(barrier.clone())))).await
    }));
    assert_eq!(BTreeSet::from_iter(names.unwrap()).len(), 3);
}

/// The job's first thread is kept busy until the job has gone on.
#[test]
fn a_job_on_a_pool_really_resumes_on_another_thread() {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let (occupy, occupied) = std::sync::mpsc::channel();
    let (before, after) = block_on(with_context(&Dispatcher::pool(2), async move {
        let (go_on, gone_on) = std::sync::mpsc::channel::<()>();
        spawn(async move {
            occupy.send(()).unwrap();
            _ = released.recv();
        });
        occupied.recv().unwrap();
        let before = thread_name();
        spawn(async move {
            drop(release);
            _ = gone_on.recv();
        });
        yield_now().await;
        drop(go_on);
        (before, thread_name())
    }));
    assert_ne!(before, after);
}

#[test]
fn the_blocking_dispatcher_grows_to_64_threads_or_the_number_of_cores() {
    let time = |cores, calls| {
        let program = with_context(&Dispatcher::blocking(), async move {
            let jobs = (0..calls).map(|_| spawn(async { block_for(seconds(1)) }));
            join_all(jobs).await.unwrap();
            now().as_secs()
        });
        Runtime::simulated(Simulation::new().cores(cores)).block_on(program)
    };
    assert_eq!([time(4, 64), time(4, 65)], [1, 2]);
    assert_eq!([time(70, 70), time(70, 71)], [1, 2]);
}

#[test]
fn the_blocking_dispatcher_uses_an_idle_thread_again() {
    simulate(async {
        for _ in 0..5 {
            let name = with_context(&Dispatcher::blocking(), async { thread_name() });
            assert_eq!(name.await, "blocking-1");
            delay(seconds(1)).await;
        }
    });
}

#[test]
fn spawn_thread_suspends_only_its_waiter() {
    simulate(async {
        let other = spawn(async {
            delay(seconds(1)).await;
            now()
        });
        spawn_thread(|| block_for(seconds(5))).await.unwrap();
        assert_eq!((other.await.unwrap(), now()), (seconds(1), seconds(5)));
    });
}

#[test]
fn a_threads_panic_is_a_remote_error() {
    let result = block_on(async { spawn_thread(|| fail("boom")).await });
    assert_eq!(result, Err(RemoteError::Panicked("boom".into())));
}

#[test]
fn block_on_waits_for_a_thread_that_nobody_awaits_and_reports_its_panic() {
    let late = || {
        block_for(seconds(5));
        fail("boom");
    };
    let message = panic_of(|| simulate(async { drop(spawn_thread(late)) }));
    assert_mentions(&message, &["threads.rs", "nobody awaited", "boom"]);
}

#[test]
fn a_panic_in_the_destructor_of_a_threads_unwanted_output_is_reported() {
    let late = || {
        block_for(seconds(1));
        scopeguard::guard((), |()| fail("boom"))
    };
    let program = async {
        drop(spawn_thread(late));
        for _ in 0..10 {
            spawn_thread(|| block_for(seconds(2))).await.unwrap();
        }
    };
    assert_mentions(&panic_of(|| simulate(program)), &["boom"]);
}

#[test]
fn a_promise_is_completed_before_or_after_it_is_awaited() {
    let (completer, early) = promise();
    completer.complete(1);
    assert_eq!(block_on(early), Ok(1));

    let (completer, mut late) = promise();
    block_on(async {
        assert!(poll_once(&mut late).await.is_pending());
        thread::spawn(|| completer.complete(2));
        assert_eq!(spawn(late).await.unwrap(), Ok(2));
    });
}

#[test]
fn an_abandoned_promise_is_an_error() {
    let (completer, mut promise) = promise::<()>();
    block_on(async {
        assert!(poll_once(&mut promise).await.is_pending());
        thread::spawn(|| drop(completer));
        assert_eq!(promise.await, Err(RemoteError::Abandoned));
    });
}

#[test]
fn a_pool_has_a_worker_for_each_core_and_four_places_for_each_worker() {
    let (pool, cores) = (
        ThreadPool::new(),
        thread::available_parallelism().unwrap().get(),
    );
    assert_eq!((pool.workers(), pool.capacity()), (cores, 4 * cores));
    let three_cores = Runtime::simulated(Simulation::new().cores(3));
    assert_eq!(
        three_cores.block_on(async { ThreadPool::new().capacity() }),
        12
    );
}

#[test]
fn submit_suspends_while_the_queue_is_full() {
    simulate(async {
        let pool = ThreadPool::with_queue(1, 2);
        let mut accepted = Vec::new();
        for _ in 0..5 {
            drop(pool.submit(|| block_for(seconds(1))).await.unwrap());
            accepted.push(now().as_secs());
        }
        assert_eq!((accepted, pool.queued()), (vec![0, 0, 0, 1, 2], 2));
    });
}

#[test]
fn map_keeps_order_and_a_panic_costs_no_worker() {
    let work = |wait| {
        block_for(seconds(wait));
        if wait == 0 {
            fail("boom");
        }
        wait
    };
    simulate(async {
        let results = ThreadPool::with_workers(2).map([0, 0, 3, 1, 2], work).await;
        let boom = Err(RemoteError::Panicked("boom".into()));
        assert_eq!(results.unwrap(), [boom.clone(), boom, Ok(3), Ok(1), Ok(2)]);
        assert_eq!(now(), seconds(3));
    });
}

#[test]
fn close_lets_queued_work_finish_and_refuses_the_rest() {
    simulate(async {
        let pool = ThreadPool::with_queue(1, 1);
        let work = || block_for(seconds(2));
        let promises = [pool.submit(work).await, pool.submit(work).await];
        let clone = pool.clone();
        let waiting = spawn(async move { clone.submit(work).await.err() });
        delay(seconds(1)).await;
        pool.close().await;
        assert_eq!(now(), seconds(4));
        assert_eq!(waiting.await.unwrap(), Some(PoolClosed));
        assert_eq!(pool.submit(work).await.err(), Some(PoolClosed));
        for promise in promises {
            assert_eq!(promise.unwrap().await, Ok(()));
        }
    });
}

#[test]
fn a_cancelled_submit_runs_nothing_and_keeps_no_place() {
    simulate(async {
        let pool = ThreadPool::with_queue(1, 1);
        for _ in 0..2 {
            drop(pool.submit(|| block_for(seconds(2))).await);
        }
        assert!(
            timeout(seconds(1), pool.submit(|| fail("it ran")))
                .await
                .is_err()
        );
        pool.close().await;
        assert_eq!(pool.queued(), 0);
    });
}

#[test]
fn a_pool_of_nothing_is_refused() {
    assert_mentions(&panic_of(|| Dispatcher::pool(0)), &["one worker"]);
    assert_mentions(&panic_of(|| ThreadPool::with_workers(0)), &["one worker"]);
    assert_mentions(&panic_of(|| ThreadPool::with_queue(1, 0)), &["one place"]);
}

thread_local! {
    static WITNESS: std::cell::Cell<Option<Sender<()>>> = const { std::cell::Cell::new(None) };
}

/// Waits until the thread on which `program` calls its argument has ended. A simulation has no
/// other way to end an idle worker before the run does.
fn outlasts_its_worker<T>(program: impl AsyncFnOnce(Box<dyn FnOnce() + Send>) -> T) {
    let patient = Runtime::simulated(Simulation::new().patience(seconds(30)));
    let (sender, receiver) = channel(1);
    patient.block_on(async {
        let _kept = program(Box::new(|| WITNESS.set(Some(sender)))).await;
        assert_eq!(receiver.recv().await, None);
    });
}

#[test]
fn a_pool_that_is_closed_or_dropped_keeps_no_thread() {
    outlasts_its_worker(async |mark| {
        let pool = ThreadPool::new();
        pool.submit(mark).await.unwrap().await.unwrap();
        pool.close().await;
        pool
    });
    outlasts_its_worker(async |mark| drop(ThreadPool::new().submit(mark).await));
    outlasts_its_worker(async |mark| with_context(&Dispatcher::pool(2), async { mark() }).await);
}

#[test]
fn a_job_keeps_the_worker_of_a_dispatcher_that_was_dropped() {
    let name = simulate(async {
        let job = JobBuilder::new().on(&Dispatcher::pool(1)).spawn(async {
            delay(seconds(60)).await;
            thread_name()
        });
        job.await.unwrap()
    });
    assert_eq!(name, "worker-1");
}

/// One job blocks in the middle of its worker's batch, until every other has had ten more turns.
#[test]
fn a_job_that_blocks_one_worker_holds_up_no_other_job() {
    const JOBS: usize = 200;
    let (report, reports) = std::sync::mpsc::channel();
    let is_blocked = Arc::new(AtomicBool::new(false));
    let is_over = Arc::new(AtomicBool::new(false));
    let spin = |_| {
        let (report, is_blocked, is_over) = (report.clone(), is_blocked.clone(), is_over.clone());
        async move {
            let mut turns = 0;
            while !is_over.load(SeqCst) {
                yield_now().await;
                turns += usize::from(is_blocked.load(SeqCst));
                if turns == 10 {
                    report.send(()).unwrap();
                }
            }
        }
    };
    let spinners = Vec::from_iter((0..JOBS).map(spin));
    let heard = block_on(with_context(&Dispatcher::pool(2), async move {
        spinners
            .into_iter()
            .for_each(|spinner| drop(spawn(spinner)));
        for _ in 0..20 {
            yield_now().await;
        }
        is_blocked.store(true, SeqCst);
        let heard = (0..JOBS)
            .map_while(|_| reports.recv_timeout(seconds(60)).ok())
            .count();
        is_over.store(true, SeqCst);
        heard
    }));
    assert_eq!(heard, JOBS);
}

#[test]
fn a_pool_keeps_to_its_size_whichever_runtimes_use_it() {
    let work = || block_for(seconds(1));
    for seed in 0..5 {
        seeded(seed).block_on(async {
            let (pool, dispatcher) = (ThreadPool::with_workers(1), Dispatcher::pool(2));
            let submit =
                |pool: ThreadPool| spawn_thread(move || block_on(pool.map([()], move |()| work())));
            for thread in [(); 4].map(|()| submit(pool.clone())) {
                assert_eq!(thread.await.unwrap(), Ok(vec![Ok(())]));
            }
            assert_eq!(now(), seconds(4));

            let start = || with_context(&dispatcher, async move { work() });
            for thread in [(); 4]
                .map(|()| start())
                .map(|job| spawn_thread(|| block_on(job)))
            {
                thread.await.unwrap();
            }
            assert_eq!(now(), seconds(6));
        });
    }
}

/// In a second process, where no thread has room for its stack.
#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn a_thread_that_the_system_refuses_is_a_failure_and_no_hang() {
    if std::env::var_os("RUST_MIN_STACK").is_none_or(|size| size.len() < 16) {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.args(["a_thread_that_the_system_refuses", "--test-threads=1"]);
        let output = again.env("RUST_MIN_STACK", "1000000000000000").output();
        return assert_mentions(
            &String::from_utf8_lossy(&output.unwrap().stdout),
            &["1 passed"],
        );
    }
    let log = Log::default();
    for dispatcher in [Dispatcher::pool(2), Dispatcher::blocking()] {
        let job = with_context(&dispatcher, log.until_cancelled("dropped"));
        let failure = block_on(scope(job)).unwrap_err();
        assert_mentions(failure.message(), &["could not start a"]);
        assert_eq!(log.take(), ["dropped"]);
    }
    let pool = ThreadPool::new();
    let message = panic_of(|| block_on(pool.submit(|| ())));
    assert_mentions(&message, &["could not start a pool thread"]);
    block_on(pool.close());
}

#[test]
fn block_on_works_in_the_destructor_of_a_thread_local() {
    struct Flush(Log);
    impl Drop for Flush {
        fn drop(&mut self) {
            self.0.note(run());
        }
    }
    fn run() -> u32 {
        block_on(inspect::watch("flush", async {
            delay(seconds(1) / 1000).await;
            with_context(&Dispatcher::pool(1), async {
                job_tree().jobs().len() as u32
            })
            .await
        }))
    }
    thread_local!(static CLIENT: std::cell::Cell<Option<Flush>> = const { std::cell::Cell::new(None) });
    let log = Log::default();
    let flush = Flush(log.clone());
    thread::spawn(|| (CLIENT.set(Some(flush)), run()))
        .join()
        .unwrap();
    assert_eq!(log.take(), ["3"]);
}
