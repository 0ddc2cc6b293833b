//! A `timeout` loses no result that is on its way when the limit runs out, and still ends.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use unawait::{inspect::watch, *};

use crate::{Log, assert_mentions, complaint_of, panic_of, poll_once, seconds, seeded};

type Work<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Each way to await `work` as a job on another thread.
fn forms<T: Send + 'static>(work: fn() -> Work<T>) -> [Work<T>; 10] {
    let away = || with_context(&Dispatcher::pool(1), work());
    let spawned = async move {
        let job = JobBuilder::new().on(&Dispatcher::blocking()).spawn(work());
        job.await.unwrap()
    };
    let by_sibling = async move {
        let job = JobBuilder::new().on(&Dispatcher::blocking()).spawn(work());
        spawn(own_waker(job)).await.unwrap().unwrap()
    };
    let (plain, scoped, timed, job) = (away(), away(), away(), away());
    [
        Box::pin(away()),
        Box::pin(async { Some(plain.await).into_iter().next().unwrap() }),
        Box::pin(async { scope(scoped).await.unwrap() }),
        Box::pin(async { timeout(seconds(1), timed).await.unwrap() }),
        Box::pin(async { spawn(job).await.unwrap() }),
        Box::pin(spawned),
        Box::pin(with_value(0, away())),
        Box::pin(with_context(&Dispatcher::blocking(), away())),
        Box::pin(with_context(&Dispatcher::main(), own_waker(away()))),
        Box::pin(by_sibling),
    ]
}

/// Those but the one with a `scope`, which gives no value while it has jobs.
fn hurried<T: Send + 'static>(work: fn() -> Work<T>) -> impl Iterator<Item = Work<T>> {
    let forms = forms(work).into_iter().enumerate();
    forms.filter_map(|(index, form)| (index != 2).then_some(form))
}

/// Polls `future` with a waker that is no job's, as a `FuturesUnordered` does.
fn own_waker<F: Future>(future: F) -> impl Future<Output = F::Output> {
    struct Forward(Waker);
    impl Wake for Forward {
        fn wake(self: Arc<Self>) {
            self.0.wake_by_ref();
        }
    }
    let mut future = Box::pin(future);
    poll_fn(move |cx| {
        let waker = Waker::from(Arc::new(Forward(cx.waker().clone())));
        future.as_mut().poll(&mut Context::from_waker(&waker))
    })
}

/// What a limit of one second gives, and when.
fn limited<T>(seed: u64, work: impl Future<Output = T>) -> (Option<T>, u64) {
    seeded(seed).block_on(async { (timeout(seconds(1), work).await.ok(), now().as_secs()) })
}

async fn leaves_a_child<T>(value: T) -> T {
    spawn(delay(seconds(60)));
    value
}

#[test]
fn it_gives_what_a_step_returns() {
    for seed in 0..10 {
        for work in forms(|| Box::pin(async { block_for(seconds(3)) })) {
            assert_eq!(limited(seed, work), (Some(()), 3));
        }
    }
}

#[test]
fn it_waits_however_long_the_step_takes() {
    async fn slow<T>(then: impl Future<Output = T>) -> T {
        block_for(seconds(3600));
        then.await
    }
    for work in forms(|| Box::pin(slow(async {}))) {
        assert_eq!(limited(0, work), (Some(()), 3600));
    }
    for work in hurried(|| Box::pin(slow(leaves_a_child(7)))) {
        assert_eq!(limited(1, work), (Some(7), 3600));
    }
}

#[test]
fn it_gives_the_value_of_a_scope_that_the_step_opens_after_the_limit() {
    async fn opens_late() -> u8 {
        block_for(seconds(3));
        with_value(0, with_value("", leaves_a_child(7))).await
    }
    for seed in 0..10 {
        for work in hurried(|| Box::pin(opens_late())) {
            assert_eq!(limited(seed, work), (Some(7), 3));
        }
    }
}

/// Its step ends only when it is dropped.
async fn stops_its_step_when_dropped() {
    let guard = Arc::new(());
    let seen = Arc::downgrade(&guard);
    let step = async move {
        while seen.strong_count() > 0 {
            block_for(seconds(2));
        }
    };
    with_context(&Dispatcher::blocking(), step).await
}

#[test]
fn a_step_that_waits_for_a_destructor_is_mentioned() {
    if std::env::var_os("STUCK").is_some() {
        _ = block_on(timeout(seconds(1) / 10, stops_its_step_when_dropped()));
    }
    let text = complaint_of("a_step_that_waits_for_a_destructor", 1);
    let parts = ["`timeout` 1 (at ", "ran out 3s ago", "job 3", "&mut work"];
    assert_mentions(&text, &parts);
}

#[test]
fn a_simulation_ends_such_a_step() {
    let runtime = Runtime::simulated(Simulation::new().max_turns(1000));
    let stuck = || runtime.block_on(timeout(seconds(1), stops_its_step_when_dropped()));
    assert_mentions(&panic_of(stuck), &["after 1000 turns"]);
}

#[test]
fn a_destructor_stops_the_step_of_borrowed_work() {
    for seed in 0..5 {
        let end = seeded(seed).block_on(async {
            let mut work = Box::pin(scope(stops_its_step_when_dropped()));
            assert!(timeout(seconds(1), &mut work).await.is_err());
            drop(work);
            now()
        });
        assert_eq!(end, seconds(1));
    }
}

#[test]
fn it_allows_no_step_after_that_one() {
    async fn two_steps() {
        block_for(seconds(2));
        yield_now().await;
        unreachable!();
    }
    for seed in 0..10 {
        // The inner timeout of this form would give up too, which it unwraps.
        let forms = forms(|| Box::pin(two_steps())).into_iter().enumerate();
        for (_, work) in forms.filter(|(index, _)| *index != 3) {
            assert_eq!(limited(seed, work), (None, 2));
        }
    }
}

#[test]
fn it_gives_a_value_that_exists_though_it_cancels_jobs() {
    for seed in 0..10 {
        let here: [Work<u8>; 2] = [
            Box::pin(leaves_a_child(7)),
            Box::pin(with_value(0, leaves_a_child(7))),
        ];
        for work in hurried(|| Box::pin(leaves_a_child(7))).chain(here) {
            assert_eq!(limited(seed, work), (Some(7), 1));
        }
    }
}

#[test]
fn it_never_says_that_jobs_are_done_which_it_has_cancelled() {
    assert_eq!(limited(0, leaves_a_child(())), (None, 1));
    let away = with_context(&Dispatcher::pool(1), leaves_a_child(()));
    assert_eq!(limited(0, away), (None, 1));
    assert!(limited(0, scope(leaves_a_child(7))).0.is_none());
    assert!(limited(0, supervisor(leaves_a_child(7), drop)).0.is_none());
    let away = with_context(&Dispatcher::pool(1), leaves_a_child(7));
    assert!(limited(0, scope(away)).0.is_none());
}

#[test]
fn it_waits_for_each_step_that_the_body_comes_to_await() {
    for seed in 0..10 {
        let start = |time| {
            let builder = JobBuilder::new().on(&Dispatcher::blocking());
            builder.spawn(async move { block_for(seconds(time)) })
        };
        let all = async { join_all([2, 3, 2].map(start)).await.unwrap().len() };
        assert_eq!(limited(seed, all), (Some(3), 3));
    }
}

#[test]
fn it_ends_a_loop_of_results() {
    let rounds: [fn() -> Work<()>; 4] = [
        || {
            Box::pin(with_context(&Dispatcher::blocking(), async {
                block_for(seconds(2))
            }))
        },
        || Box::pin(async { _ = with_value(0, leaves_a_child(7)).await }),
        || Box::pin(async { _ = timeout(seconds(2), leaves_a_child(7)).await }),
        || Box::pin(async { _ = spawn(leaves_a_child(7)).await }),
    ];
    for (seed, round) in (0..).zip(rounds) {
        let endless = move || async move {
            loop {
                round().await;
            }
        };
        assert!(matches!(limited(seed, endless()), (None, 1 | 2)));
        let away = with_context(&Dispatcher::pool(1), endless());
        assert!(matches!(limited(seed, away), (None, 1 | 2)));
    }
}

#[test]
fn it_ends_a_loop_of_cancellations() {
    let rounds: [fn() -> Work<()>; 2] = [
        || {
            let job = spawn(async {});
            job.cancel();
            Box::pin(async { _ = job.await })
        },
        || Box::pin(async { _ = timeout(Duration::ZERO, leaves_a_child(7)).await }),
    ];
    for round in rounds {
        for dispatcher in [Dispatcher::main(), Dispatcher::pool(1)] {
            let endless = with_context(&dispatcher, async move {
                with_context(&Dispatcher::blocking(), async { block_for(seconds(2)) }).await;
                loop {
                    round().await;
                }
            });
            assert_eq!(limited(0, endless), (None, 2));
        }
    }
}

#[test]
fn it_gives_a_value_that_a_scope_makes_in_the_poll_at_the_limit() {
    let work = timeout(Duration::ZERO, with_value(0, leaves_a_child(7)));
    assert_eq!(simulate(work), Ok(7));
}

#[test]
fn it_drops_its_body_at_the_limit_if_that_awaits_no_step() {
    let log = Log::default();
    let (note, body) = (log.clone(), log.until_cancelled("body"));
    let work = async {
        let builder = JobBuilder::new().on(&Dispatcher::blocking());
        let _job = builder.spawn(async move {
            block_for(seconds(2));
            note.note("step");
        });
        body.await;
    };
    assert_eq!(limited(0, work), (None, 2));
    assert_eq!(log.take(), ["body", "step"]);
}

#[test]
fn it_waits_for_no_step_of_a_job_in_the_background() {
    let work = async {
        let _background = spawn(stops_its_step_when_dropped());
        delay(seconds(60)).await;
    };
    assert_eq!(limited(0, work), (None, 2));
}

#[test]
fn it_gives_a_value_whose_scope_ends_during_the_poll_at_the_limit() {
    let with_helper = with_value(0, async {
        spawn(async { block_for(seconds(2)) });
        7
    });
    let work = async {
        let mut away = Box::pin(with_context(&Dispatcher::blocking(), with_helper));
        poll_fn(|cx| {
            let polled = away.as_mut().poll(cx);
            block_for(seconds(if now() == seconds(1) { 2 } else { 0 }));
            polled
        })
        .await
    };
    assert_eq!(limited(0, work), (Some(7), 3));
}

#[test]
fn no_other_job_takes_a_step_while_it_waits() {
    let log = Log::default();
    let note = log.clone();
    let work = async {
        spawn(async move {
            delay(seconds(2)).await;
            note.note("too late");
        });
        with_context(&Dispatcher::blocking(), async { block_for(seconds(3)) }).await
    };
    assert_eq!(limited(0, work), (None, 3));
    assert_eq!(log.take(), [""; 0]);
}

#[test]
fn work_that_was_only_borrowed_goes_on_after_the_step() {
    for seed in 0..10 {
        let two_steps = async {
            block_for(seconds(2));
            yield_now().await;
            7
        };
        let mut work = Box::pin(with_context(&Dispatcher::pool(1), two_steps));
        seeded(seed).block_on(async {
            let borrows = async {
                assert!(poll_once(&mut work).await.is_pending());
                (&mut work).await
            };
            assert!(timeout(seconds(1), borrows).await.is_err());
            assert_eq!((work.await, now()), (7, seconds(2)));
        });
    }
}

#[test]
fn it_gives_the_result_of_work_that_was_polled_before() {
    for seed in 0..10 {
        let mut work = Box::pin(with_context(&Dispatcher::blocking(), async {
            block_for(seconds(3));
            7
        }));
        seeded(seed).block_on(async {
            assert!(timeout(seconds(1), &mut work).await.is_err());
            assert_eq!(timeout(seconds(1), work).await, Ok(7));
        });
    }
}

#[test]
fn it_gives_a_value_whose_last_job_ends_later_in_the_same_poll() {
    let mut with_helper = Box::pin(with_value(0, async {
        let builder = JobBuilder::new().on(&Dispatcher::blocking());
        builder.spawn(async { block_for(seconds(2)) });
        delay(seconds(1)).await;
        7
    }));
    let work = poll_fn(move |cx| {
        let polled = with_helper.as_mut().poll(cx);
        block_for(seconds(if now() == seconds(1) { 2 } else { 0 }));
        polled
    });
    assert_eq!(limited(0, work), (Some(7), 3));
}

#[test]
fn a_supervisor_hears_of_a_failure_from_before_the_limit() {
    let (pool, log) = (Dispatcher::pool(1), Log::default());
    let note = log.clone();
    let body = async {
        JobBuilder::new().on(&Dispatcher::main()).try_spawn(async {
            delay(seconds(2)).await;
            Err::<(), _>("no luck")
        });
    };
    let work = with_context(&pool, supervisor(body, move |_| note.note("heard")));
    simulate(async {
        // This keeps the supervisor from its thread until the limit is over.
        JobBuilder::new().on(&pool).spawn(async {
            delay(seconds(1)).await;
            block_for(seconds(4));
        });
        assert_eq!(timeout(seconds(3), work).await, Ok(()));
    });
    assert_eq!(log.take(), ["heard"]);
}

#[test]
fn watching_borrowed_work_does_not_make_it_wait_for_a_step() {
    let end = simulate(async {
        let mut work = Box::pin(scope(stops_its_step_when_dropped()));
        assert!(timeout(seconds(1), watch("work", &mut work)).await.is_err());
        now()
    });
    assert_eq!(end, seconds(1));
}

#[test]
fn a_job_tree_does_not_poll_its_body() {
    let polls = [false, true].map(|looks| {
        let mut count = 0;
        let mut work = Box::pin(with_context(&Dispatcher::blocking(), async {
            spawn(async { block_for(seconds(9)) });
            7
        }));
        simulate(async {
            spawn(async move {
                for _ in 0..8 {
                    delay(seconds(1)).await;
                    _ = looks.then(job_tree);
                }
            });
            let count = &mut count;
            let body = poll_fn(move |cx| {
                *count += 1;
                work.as_mut().poll(cx)
            });
            assert_eq!(timeout(seconds(1), body).await, Ok(7));
        });
        count
    });
    assert_eq!(polls[0], polls[1]);
}

/// Wraps `work` in the way with this number.
fn wrapped(work: Work<Option<u64>>, way: u64, time: Duration) -> Work<Option<u64>> {
    let on = [Dispatcher::main, Dispatcher::blocking][way as usize / 8 % 2]();
    match way % 8 {
        0 | 1 => Box::pin(with_context(&on, work)),
        2 => Box::pin(async move { JobBuilder::new().on(&on).spawn(work).await.ok()? }),
        3 => Box::pin(with_value(0, work)),
        4 => Box::pin(async move { timeout(time, work).await.ok()? }),
        5 => Box::pin(own_waker(work)),
        6 => Box::pin(async move {
            JobBuilder::new().on(&on).spawn(async move {
                block_for(time);
                std::future::pending::<()>().await
            });
            work.await
        }),
        _ => Box::pin(async move {
            let message = work.await;
            block_for(time);
            message
        }),
    }
}

#[test]
fn a_message_is_given_or_stays_in_its_channel_whatever_wraps_the_receiver() {
    for seed in 0..2000_u64 {
        let mut state = seed;
        let mut below = move |limit: u64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) % limit
        };
        let (sender, receiver) = channel(1);
        sender.try_send(seed).unwrap();
        let (taker, before, after) = (receiver.clone(), below(4), below(4));
        let mut work: Work<_> = Box::pin(async move {
            block_for(seconds(before));
            let message = taker.recv().await;
            block_for(seconds(after));
            message
        });
        for _ in 0..=below(5) {
            work = wrapped(work, below(16), seconds(below(6)));
        }
        let given = seeded(seed).block_on(timeout(seconds(below(8)), work));
        let found = given.ok().flatten().xor(receiver.try_recv());
        assert_eq!(found, Some(seed));
    }
}
