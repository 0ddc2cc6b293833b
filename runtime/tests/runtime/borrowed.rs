//! A future that a scope's body or a job only borrows outlives it, and so do the scopes inside it.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::time::Duration;

use unawait::*;

use crate::{Log, assert_mentions, fail, panic_of, poll_once, seconds, seeded};

async fn slow_child() -> u32 {
    let job = spawn(async {
        delay(seconds(5)).await;
        7
    });
    job.await.unwrap()
}

/// Each kind of scope, around work that gives 7 after five seconds.
fn works() -> [Pin<Box<dyn Future<Output = u32>>>; 6] {
    [
        Box::pin(async { scope(slow_child()).await.unwrap() }),
        Box::pin(supervisor(slow_child(), drop)),
        Box::pin(async { timeout(seconds(60), slow_child()).await.unwrap() }),
        Box::pin(with_value(0, slow_child())),
        Box::pin(with_context(&Dispatcher::pool(2), slow_child())),
        Box::pin(with_value(
            0,
            with_context(&Dispatcher::blocking(), slow_child()),
        )),
    ]
}

/// The output of `work`, and how often a limit of two seconds ran out before it came.
async fn with_reports<F: Future + Unpin>(mut work: F) -> (F::Output, u32) {
    let mut reports = 0;
    loop {
        match timeout(seconds(2), &mut work).await {
            Ok(output) => return (output, reports),
            Err(_) => reports += 1,
        }
    }
}

#[test]
fn work_that_timed_out_goes_on_and_can_be_awaited_again() {
    for seed in 0..10 {
        for work in works() {
            let outcome = seeded(seed).block_on(async { (with_reports(work).await, now()) });
            assert_eq!(outcome, ((7, 2), seconds(5)));
        }
    }
}

#[test]
fn it_outlives_several_scopes_at_once() {
    for mut work in works() {
        simulate(async {
            let inner = timeout(seconds(9), scope(&mut work));
            assert!(timeout(seconds(1), inner).await.is_err());
            assert_eq!((work.await, now()), (7, seconds(5)));
        });
    }
}

#[test]
fn a_body_that_returns_does_not_wait_for_it() {
    for mut work in works() {
        simulate(async {
            assert!(scope(poll_once(&mut work)).await.unwrap().is_pending());
            assert_eq!(now(), seconds(0));
            assert_eq!(work.await, 7);
        });
    }
}

#[test]
fn it_may_move_to_a_job_on_another_thread() {
    for _ in 0..200 {
        let output = block_on(async {
            let (completer, promise) = promise();
            let mut work = Box::pin(with_context(&Dispatcher::pool(1), promise));
            assert!(timeout(Duration::ZERO, &mut work).await.is_err());
            let job = JobBuilder::new().on(&Dispatcher::pool(1)).spawn(work);
            completer.complete(7);
            job.await.unwrap()
        });
        assert_eq!(output, Ok(7));
    }
}

#[test]
fn its_jobs_are_still_cancelled_with_it_and_waited_for() {
    let log = Log::default();
    let child = log.until_cancelled("child");
    simulate(async {
        let job = spawn(async {
            let mut work = pin!(scope(async { drop(spawn(child)) }));
            _ = with_reports(&mut work).await;
        });
        delay(seconds(3)).await;
        assert!(log.take().is_empty());
        job.cancel();
        assert!(matches!(job.await, Err(JobError::Cancelled)));
        assert_eq!(log.take(), ["child"]);
    });
}

#[test]
fn its_failure_goes_up_if_it_is_never_awaited_again() {
    let outer = simulate(scope(async {
        let mut work = pin!(scope(async {
            spawn(async {
                delay(seconds(2)).await;
                fail("boom");
            });
        }));
        assert!(timeout(seconds(1), &mut work).await.is_err());
        delay(seconds(5)).await;
    }));
    assert_eq!(outer.unwrap_err().message(), "boom");
}

#[test]
fn it_outlives_a_failure_of_the_scope_that_it_began_in() {
    for mut work in works() {
        simulate(async {
            let failing = scope(async {
                spawn(async { fail("boom") });
                (&mut work).await;
            });
            assert_eq!(failing.await.unwrap_err().message(), "boom");
            assert_eq!((work.await, now()), (7, seconds(5)));
        });
    }
}

#[test]
fn it_outlives_the_job_that_began_it_however_that_ends() {
    for (seed, is_cancelled) in [(0, true), (1, true), (2, false)] {
        for work in works() {
            seeded(seed).block_on(async {
                let work = Rc::new(Mutex::new(work));
                let shared = work.clone();
                let first = spawn_local(async move {
                    _ = timeout(seconds(2), async { (&mut *shared.lock().await).await }).await;
                });
                delay(seconds(1)).await;
                if is_cancelled {
                    first.cancel();
                }
                assert_eq!(first.await.is_err(), is_cancelled);
                assert_eq!(((&mut *work.lock().await).await, now()), (7, seconds(5)));
            });
        }
    }
}

#[test]
fn a_job_in_a_scope_takes_no_step_between_a_cancellation_and_the_drop_of_the_scope() {
    let steps = Rc::new(Cell::new(0));
    let counting = steps.clone();
    let spin = async move {
        loop {
            counting.set(counting.get() + 1);
            yield_now().await;
        }
    };
    simulate(async {
        let (completer, child) = promise::<Job<()>>();
        let job = spawn_local(scope(async { completer.complete(spawn_local(spin)) }));
        let child = child.await.unwrap();
        yield_now().await;
        job.cancel();
        let before = steps.get();
        assert_eq!(child.state(), JobState::Cancelling);
        assert!(job.await.is_err());
        assert_eq!((child.state(), steps.get()), (JobState::Cancelled, before));
    });
}

#[test]
fn its_jobs_are_dropped_when_the_run_gets_stuck() {
    let log = Log::default();
    let inner = with_context(&Dispatcher::main(), log.until_cancelled("child"));
    let mut work = pin!(with_value(0, inner));
    assert_mentions(&panic_of(|| simulate(&mut work)), &["lost waker"]);
    assert_eq!(log.take(), ["child"]);
}

#[test]
fn a_scope_that_the_body_owns_is_still_cancelled_before_the_timeout_returns() {
    let log = Log::default();
    simulate(async {
        let work = with_context(&Dispatcher::pool(1), log.until_cancelled("child"));
        assert!(timeout(seconds(1), work).await.is_err());
        assert_eq!(log.take(), ["child"]);
    });
}
