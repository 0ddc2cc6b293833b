//! Wide and deep trees, on a small stack, with every byte accounted for.

use std::future::pending;
use std::pin::Pin;
use std::sync::Arc;

use unawait::*;

use crate::{fail, seconds};

const DEPTH: u32 = 100_000;

/// Runs `program` where even a shallow recursion overflows, and checks that it frees what it takes.
fn without_overflow_or_leak(program: fn()) {
    let measure = move || {
        // The thread's first run leaves its name and its thread-locals behind.
        block_on(yield_now());
        let run = || {
            program();
            // Jobs that were freed outside a runtime stay in the thread's cache until one ends.
            block_on(yield_now());
        };
        allocation_counter::measure(run).bytes_current
    };
    let thread = std::thread::Builder::new().stack_size(256 * 1024);
    assert_eq!(thread.spawn(measure).unwrap().join().unwrap(), 0);
}

/// A line of jobs, each the only child of the last, with `leaf` at its end.
fn descend(
    depth: u32,
    awaits: bool,
    leaf: impl Future<Output = ()> + Send + 'static,
) -> Pin<Box<dyn Future<Output = u32> + Send>> {
    Box::pin(async move {
        if depth == 0 {
            leaf.await;
            return 0;
        }
        let child = spawn(descend(depth - 1, awaits, leaf));
        if awaits { child.await.unwrap() + 1 } else { 0 }
    })
}

#[test]
fn a_million_jobs_are_suspended_at_once_and_all_finish() {
    without_overflow_or_leak(|| {
        let alive = Arc::new(());
        simulate(async {
            for _ in 0..1_000_000 {
                let alive = alive.clone();
                spawn(async move {
                    delay(seconds(2)).await;
                    drop(alive);
                });
            }
            delay(seconds(1)).await;
            assert_eq!(Arc::strong_count(&alive), 1_000_001);
        });
        assert_eq!(Arc::strong_count(&alive), 1);
    });
}

#[test]
fn jobs_that_are_done_do_not_pile_up_under_their_parent() {
    let peak = |count| {
        let program = async {
            for _ in 0..count {
                spawn(async {});
                yield_now().await;
            }
        };
        allocation_counter::measure(|| block_on(program)).bytes_max
    };
    assert!(peak(50_000) <= peak(10) + 1024);
}

#[test]
fn a_timer_that_outlives_many_does_not_hold_their_memory() {
    simulate(async {
        let set = |_| {
            let mut timer = delay(seconds(1));
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            assert!(Pin::new(&mut timer).poll(&mut context).is_pending());
            timer
        };
        let mut last = None;
        let held =
            allocation_counter::measure(|| last = Vec::from_iter((0..100_000).map(set)).pop());
        assert!(held.bytes_current < 32 * 1024, "{held:?}");
        last.unwrap().await;
        assert_eq!(now(), seconds(1));
    });
}

#[test]
fn a_result_climbs_a_deep_tree() {
    without_overflow_or_leak(|| assert_eq!(block_on(descend(DEPTH, true, async {})), DEPTH));
}

#[test]
fn a_deep_tree_of_detached_jobs_is_waited_for() {
    without_overflow_or_leak(|| {
        simulate(async {
            let top = spawn(descend(DEPTH, false, delay(seconds(1))));
            assert_eq!((top.await.unwrap(), now()), (0, seconds(1)));
        });
    });
}

#[test]
fn cancellation_descends_a_deep_tree() {
    without_overflow_or_leak(|| {
        simulate(async {
            let top = spawn(descend(DEPTH, true, pending()));
            delay(seconds(1)).await;
            assert_eq!(
                job_tree().jobs().last().unwrap().depth(),
                DEPTH as usize + 1
            );
            top.cancel();
            assert!(matches!(top.await, Err(JobError::Cancelled)));
        });
    });
}

#[test]
fn a_failure_climbs_a_deep_tree() {
    without_overflow_or_leak(|| {
        let result = block_on(scope(descend(DEPTH, true, async { fail("boom") })));
        assert_eq!(result.unwrap_err().message(), "boom");
    });
}

#[test]
fn the_last_waker_of_a_leaf_frees_all_its_ancestors() {
    without_overflow_or_leak(|| {
        let (completer, waker) = promise();
        let mut completer = Some(completer);
        let leaf = std::future::poll_fn(move |cx| {
            completer.take().unwrap().complete(cx.waker().clone());
            std::task::Poll::Ready(())
        });
        block_on(descend(DEPTH, false, leaf));
        block_on(waker).unwrap().wake();
    });
}

/// If each failure walked all the way up, this would take five billion steps.
#[test]
fn every_job_of_a_deep_tree_can_fail() {
    fn fragile(depth: u32) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(async move {
            scopeguard::defer!(fail("boom"));
            if depth > 0 {
                _ = spawn(fragile(depth - 1)).await;
            }
        })
    }
    without_overflow_or_leak(|| {
        let failure = block_on(scope(async { drop(spawn(fragile(DEPTH))) })).unwrap_err();
        assert_eq!(failure.suppressed().len(), DEPTH as usize);
    });
}

/// Each scope polls the next on the stack. The manual promises this depth on a default thread.
#[test]
fn scopes_nest_five_hundred_deep_in_one_job() {
    #[suspend]
    async fn nest(depth: u32) -> u32 {
        if depth == 0 {
            yield_now().await;
            return 0;
        }
        let inner: Pin<Box<dyn Future<Output = u32>>> = Box::pin(nest(depth - 1));
        scope(inner).await.unwrap() + 1
    }
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    assert_eq!(
        thread
            .spawn(|| block_on(nest(500)))
            .unwrap()
            .join()
            .unwrap(),
        500
    );
}

#[test]
fn scopes_nest_to_any_depth_with_a_job_between_each_two() {
    fn nest(depth: u32) -> Pin<Box<dyn Future<Output = u32> + Send>> {
        Box::pin(async move {
            let Some(below) = depth.checked_sub(1) else {
                return 0;
            };
            scope(async { spawn(nest(below)).await.unwrap() })
                .await
                .unwrap()
                + 1
        })
    }
    without_overflow_or_leak(|| assert_eq!(block_on(nest(DEPTH / 5)), DEPTH / 5));
}
