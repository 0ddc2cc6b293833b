use std::time::{Duration, Instant};

use unawait::*;

use crate::{Log, assert_mentions, panic_of, poll_once, seconds};

#[test]
fn a_real_delay_never_ends_early() {
    let wait = |micros| async move {
        let (start, duration) = (Instant::now(), Duration::from_micros(micros));
        delay(duration).await;
        assert!(start.elapsed() >= duration);
    };
    block_on(async {
        for dispatcher in [Dispatcher::main(), Dispatcher::pool(2)] {
            for micros in (0..5000).step_by(37) {
                JobBuilder::new().on(&dispatcher).spawn(wait(micros));
            }
        }
    });
}

#[test]
fn a_delay_counts_from_its_first_poll_and_ignores_other_wakes() {
    simulate(async {
        let mut later = delay(seconds(5));
        delay(seconds(1)).await;
        assert!(poll_once(&mut later).await.is_pending());
        delay(seconds(1)).await;
        later.await;
        assert_eq!(now(), seconds(6));
    });
}

#[test]
fn timers_fire_by_deadline_and_then_by_age_whichever_are_cancelled() {
    let mut random = fastrand::Rng::with_seed(1);
    let timers: Vec<_> = (0..2000)
        .map(|age| (random.u64(2..50), age, random.bool()))
        .collect();
    let log = Log::default();
    simulate(async {
        let start = |&(wait, age, _): &(u64, u32, bool)| {
            let log = log.clone();
            spawn(async move {
                delay(seconds(wait)).await;
                log.note(format!("{age} at {}", now().as_secs()));
            })
        };
        let jobs: Vec<_> = timers.iter().map(start).collect();
        delay(seconds(1)).await;
        let unwanted = jobs.iter().zip(&timers).filter(|(_, timer)| !timer.2);
        unwanted.for_each(|(job, _)| job.cancel());
    });
    let mut kept: Vec<_> = timers.into_iter().filter(|timer| timer.2).collect();
    kept.sort();
    let expected = kept.iter().map(|(wait, age, _)| format!("{age} at {wait}"));
    assert_eq!(log.take(), Vec::from_iter(expected));
}

#[test]
fn a_cancelled_timer_frees_its_memory() {
    let peak = |count| {
        let program = async {
            for _ in 0..count {
                timeout(seconds(3600), yield_now()).await.unwrap();
            }
        };
        allocation_counter::measure(|| block_on(program)).bytes_max
    };
    assert!(peak(20_000) <= peak(10) + 1024);
}

#[test]
fn a_delay_that_is_set_may_move_to_another_thread() {
    simulate(async {
        let mut moving = delay(seconds(3));
        assert!(poll_once(&mut moving).await.is_pending());
        with_context(&Dispatcher::pool(1), moving).await;
        assert_eq!(now(), seconds(3));
    });
}

#[test]
fn a_job_that_always_yields_does_not_starve_timers() {
    let spinning = async {
        loop {
            yield_now().await;
        }
    };
    assert!(block_on(timeout(Duration::from_millis(5), spinning)).is_err());
}

#[test]
fn a_blocked_main_thread_does_not_hold_up_the_timers_of_a_pool() {
    let woke_at = simulate(async {
        let job = JobBuilder::new().on(&Dispatcher::pool(1)).spawn(async {
            delay(seconds(1)).await;
            now()
        });
        block_for(seconds(10));
        job.await.unwrap()
    });
    assert_eq!(woke_at, seconds(1));
}

#[test]
fn a_hundred_waits_take_as_long_as_one() {
    simulate(async {
        join_all((0..100).map(|_| spawn(delay(seconds(3)))))
            .await
            .unwrap();
        assert_eq!(now(), seconds(3));
    });
}

#[test]
fn a_delay_that_one_runtime_set_is_finished_by_the_next() {
    let mut wait = delay(seconds(5));
    simulate(async { assert!(timeout(seconds(2), &mut wait).await.is_err()) });
    simulate(async {
        wait.await;
        assert_eq!(now(), seconds(3));
    });

    let (start, length) = (Instant::now(), Duration::from_millis(30));
    let mut wait = delay(length);
    assert!(block_on(poll_once(&mut wait)).is_pending());
    block_on(wait);
    assert!(start.elapsed() >= length);
}

#[test]
fn a_limit_past_the_end_of_the_clock_never_runs_out() {
    for limit in [
        Duration::MAX,
        seconds(u64::MAX / 2),
        Duration::from_nanos(u64::MAX - 1),
    ] {
        let program = async {
            assert_eq!(timeout(limit, delay(seconds(0))).await, Ok(()));
            delay(seconds(1)).await;
            assert_eq!(timeout(limit, delay(seconds(60))).await, Ok(()));
            assert_eq!(now(), seconds(61));
            _ = timeout(limit, std::future::pending::<()>()).await;
        };
        let message = panic_of(|| simulate(program));
        assert_mentions(&message, &["deadlock", "past the end of the virtual clock"]);
    }
}

#[test]
fn after_blocking_for_ever_no_wait_passes_in_no_time() {
    let delayed = async {
        block_for(Duration::MAX);
        delay(seconds(1)).await;
    };
    assert_mentions(
        &panic_of(|| simulate(delayed)),
        &["past the end of the virtual clock"],
    );
    let blocked = async { [Duration::MAX, seconds(1)].map(block_for) };
    assert_mentions(
        &panic_of(|| simulate(blocked)),
        &["used up the virtual clock"],
    );
}
