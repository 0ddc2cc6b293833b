use std::future::pending;
use std::num::ParseIntError;

use unawait::*;

use crate::{Log, assert_mentions, fail, panic_of, poll_once, seconds};

async fn fail_after(wait: u64, message: &'static str) {
    delay(seconds(wait)).await;
    fail(message);
}

async fn fail_when_cancelled(message: &'static str) {
    scopeguard::defer!(fail(message));
    pending().await
}

#[test]
fn a_scope_borrows_and_waits_for_its_children() {
    simulate(async {
        let mut borrowed = 0;
        let result = scope(async {
            spawn(async { drop(spawn(delay(seconds(3)))) });
            borrowed += 1;
            "output"
        });
        assert_eq!(result.await.unwrap(), "output");
        assert_eq!((borrowed, now()), (1, seconds(3)));
    });
}

#[test]
fn a_panic_cancels_the_body_and_the_siblings_but_nothing_outside() {
    let log = Log::default();
    simulate(async {
        let outside = spawn(delay(seconds(5)));
        let result = scope(async {
            spawn(log.until_cancelled("sibling"));
            spawn(async {
                JobBuilder::new().name("deep").spawn(fail_after(1, "boom"));
            });
            log.until_cancelled("body").await;
        });
        let failure = result.await.unwrap_err();
        assert!(failure.is_panic());
        assert_eq!(
            (failure.job_name(), failure.message()),
            (Some("deep"), "boom")
        );
        let mut dropped = log.take();
        dropped.sort();
        assert_eq!(dropped, ["body", "sibling"]);
        assert_eq!(now(), seconds(1));
        assert!(outside.await.is_ok());
    });
}

#[test]
fn the_first_err_cancels_the_siblings_and_keeps_its_type() {
    let log = Log::default();
    let result = block_on(scope(async {
        spawn(log.until_cancelled("sibling"));
        try_spawn(async { "twelve".parse::<u32>() });
    }));
    let failure = result.unwrap_err();
    assert!(!failure.is_panic() && failure.error::<ParseIntError>().is_some());
    assert_eq!(log.take(), ["sibling"]);
}

#[test]
fn the_err_of_an_ordinary_job_is_only_a_value() {
    let result = block_on(scope(async { spawn(async { Err::<(), _>(7) }).await }));
    assert_eq!(result.unwrap().unwrap(), Err(7));
}

#[test]
fn a_panic_of_the_body_cancels_the_children() {
    let log = Log::default();
    let result = simulate(scope(async {
        spawn(log.until_cancelled("child"));
        fail_after(1, "boom").await;
    }));
    assert_eq!(result.unwrap_err().message(), "boom");
    assert_eq!(log.take(), ["child"]);
}

#[test]
fn a_parent_that_awaits_a_failing_child_is_cancelled_and_not_resumed() {
    let log = Log::default();
    let result = simulate(scope(async {
        _ = spawn(fail_after(1, "boom")).await;
        log.note("resumed");
    }));
    assert!(result.unwrap_err().suppressed().is_empty());
    assert!(log.take().is_empty());
}

#[test]
fn later_failures_are_kept_with_the_first() {
    let result = simulate(scope(async {
        spawn(fail_when_cancelled("second"));
        spawn(fail_when_cancelled("third"));
        spawn(fail_after(1, "first"));
    }));
    let failure = result.unwrap_err();
    let later: Vec<_> = failure.suppressed().iter().map(Failure::message).collect();
    assert_eq!(
        (failure.message(), later),
        ("first", vec!["second", "third"])
    );
}

#[test]
fn an_inner_scope_keeps_its_failure_from_the_outer() {
    let outer = simulate(scope(async {
        let sibling = spawn(delay(seconds(2)));
        let inner = scope(async { drop(spawn(fail_after(1, "boom"))) }).await;
        (inner.is_err(), sibling.await.is_ok())
    }));
    assert_eq!(outer.unwrap(), (true, true));
}

#[test]
fn a_dropped_scope_cancels_its_children() {
    let log = Log::default();
    simulate(async {
        let mut open = Box::pin(scope(async { drop(spawn(log.until_cancelled("child"))) }));
        assert!(poll_once(&mut open).await.is_pending());
        delay(seconds(1)).await;
        assert!(log.take().is_empty());
    });
    assert_eq!(log.take(), ["child"]);
}

#[test]
fn a_failure_that_a_dropped_scope_never_returned_goes_up() {
    let outer = simulate(scope(async {
        let mut open = Box::pin(scope(async { drop(spawn(fail_after(1, "boom"))) }));
        assert!(poll_once(&mut open).await.is_pending());
        delay(seconds(2)).await;
    }));
    assert_eq!(outer.unwrap_err().message(), "boom");
}

#[test]
fn a_scope_that_is_cancelled_from_above_never_returns() {
    simulate(async {
        let job = spawn(async {
            _ = scope(async { drop(spawn(pending::<()>())) }).await;
            fail("it returned");
        });
        delay(seconds(1)).await;
        job.cancel();
        assert!(matches!(job.await, Err(JobError::Cancelled)));
    });
}

#[test]
fn a_supervisor_hears_each_failure_at_once_awaited_or_not() {
    let log = Log::default();
    let body = async {
        spawn(fail_after(1, "detached"));
        let mut awaited = spawn(fail_after(2, "awaited"));
        assert!(matches!((&mut awaited).await, Err(JobError::Failed(_))));
        assert_eq!(awaited.state(), JobState::Failed);
        spawn(fail_after(2, "last"));
        spawn(delay(seconds(1))).await.is_ok()
    };
    let hear = |failure: Failure| log.note(format!("{} at {:?}", failure.message(), now()));
    assert!(simulate(supervisor(body, hear)));
    assert_eq!(
        log.take(),
        ["detached at 1s", "awaited at 2s", "last at 4s"]
    );
}

#[test]
fn a_supervisor_isolates_only_its_own_children() {
    let log = Log::default();
    let sibling = log.until_cancelled("sibling of the grandchild");
    let child = async {
        spawn(sibling);
        spawn(fail_after(1, "boom"));
    };
    let body = async { spawn(child).await.is_err() };
    assert!(simulate(supervisor(body, drop)));
    assert_eq!(log.take(), ["sibling of the grandchild"]);
}

#[test]
fn a_panic_in_a_supervisors_body_is_the_callers() {
    let body = supervisor(fail_after(1, "boom"), |_| panic!("it was supervised"));
    assert_eq!(panic_of(|| simulate(body)), "boom");
}

#[test]
fn a_timeout_gives_the_output_in_time() {
    simulate(async {
        assert_eq!(timeout(seconds(9), delay(seconds(1))).await, Ok(()));
        assert_eq!(now(), seconds(1));
        assert_eq!(timeout(seconds(1), delay(seconds(1))).await, Ok(()));
        assert_eq!(timeout(seconds(0), async { 7 }).await, Ok(7));
        assert_eq!(timeout(std::time::Duration::MAX, yield_now()).await, Ok(()));
    });
}

#[test]
fn a_timeout_is_an_error_that_comes_once_all_in_it_is_dropped() {
    let log = Log::default();
    simulate(async {
        let result = timeout(seconds(2), async {
            spawn(log.until_cancelled("child"));
            log.until_cancelled("body").await;
        });
        assert_eq!(result.await.unwrap_err().to_string(), "timed out after 2s");
        assert_eq!(log.take(), ["body", "child"]);
        assert_eq!(now(), seconds(2));
    });
}

#[test]
fn nested_timeouts_each_keep_their_own_limit() {
    let nested = |outer, inner| {
        let inner = timeout(seconds(inner), pending::<()>());
        simulate(timeout(seconds(outer), inner))
    };
    assert!(nested(1, 2).is_err());
    assert!(matches!(nested(2, 1), Ok(Err(_))));
}

#[test]
fn a_timeout_hides_no_failure() {
    let body = async { drop(spawn(fail_when_cancelled("boom"))) };
    let message = panic_of(|| simulate(timeout(seconds(1), body)));
    assert_mentions(&message, &["job 2", "boom"]);
}

#[test]
fn a_handler_that_panics_loses_none_of_the_failures_that_waited() {
    for body_goes_on in [false, true] {
        let body = async {
            for message in ["first", "second", "third"] {
                try_spawn(async move { Err::<(), _>(message) });
            }
            if body_goes_on {
                pending().await
            }
        };
        let failure = simulate(scope(supervisor(body, |_| fail("handler")))).unwrap_err();
        let all = std::iter::once(&failure).chain(failure.suppressed());
        let mut messages = Vec::from_iter(all.map(Failure::message));
        messages.sort();
        assert_eq!(messages, ["handler", "second", "third"]);
    }
}

#[test]
fn a_job_that_the_handler_starts_is_supervised_and_waited_for() {
    for body_takes in [0, 9] {
        let mut heard = Vec::new();
        let restart = |_| {
            heard.push(now().as_secs());
            if heard.len() < 3 {
                spawn(fail_after(1, "again"));
            }
        };
        let body = async {
            spawn(fail_after(1, "first"));
            delay(seconds(body_takes)).await;
        };
        simulate(supervisor(body, restart));
        assert_eq!(heard, [1, 2, 3]);
    }
}
