use std::collections::BTreeSet;

use unawait::*;

use crate::{Log, assert_mentions, complaint_of, panic_of, seconds, seeded, thread_name};

/// Who ran where and when, in a program that uses every kind of thread.
fn schedule(seed: u64) -> Vec<String> {
    let log = Log::default();
    let work = |job: u64, log: Log| async move {
        for step in 0..3 {
            log.note(format!("{job}.{step} on {} at {:?}", thread_name(), now()));
            match (job + step) % 5 {
                0 => yield_now().await,
                1 => delay(seconds(1)).await,
                2 => block_for(seconds(1)),
                3 => spawn_thread(|| block_for(seconds(1))).await.unwrap(),
                _ => with_context(&Dispatcher::blocking(), delay(seconds(1))).await,
            }
        }
    };
    seeded(seed).block_on(async {
        let pool = Dispatcher::pool(3);
        (0..6).for_each(|job| drop(JobBuilder::new().on(&pool).spawn(work(job, log.clone()))));
    });
    log.take()
}

#[test]
fn a_seed_always_gives_the_same_schedule_and_other_seeds_give_others() {
    let schedules = || Vec::from_iter((0..20).map(schedule));
    let first = schedules();
    assert_eq!(first, schedules());
    assert!(BTreeSet::from_iter(first).len() > 10);
}

#[test]
fn blocking_adds_up_on_one_thread_and_divides_among_workers() {
    let time = |dispatcher| {
        simulate(with_context(&dispatcher, async {
            let jobs = (0..100).map(|_| spawn(async { block_for(seconds(3)) }));
            join_all(jobs).await.unwrap();
            now().as_secs()
        }))
    };
    assert_eq!(
        [Dispatcher::main(), Dispatcher::pool(4)].map(time),
        [300, 75]
    );
}

#[test]
fn a_thread_outside_the_simulation_can_still_wake_a_job() {
    let (completer, promise) = promise();
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        completer.complete(7);
    });
    let patient = Runtime::simulated(Simulation::new().patience(seconds(60)));
    assert_eq!(patient.block_on(promise), Ok(7));
}

#[test]
fn an_endless_run_is_stopped_on_any_dispatcher() {
    for dispatcher in [Dispatcher::main(), Dispatcher::pool(2)] {
        let short = Runtime::simulated(Simulation::new().max_turns(200));
        let program = async {
            JobBuilder::new()
                .name("spinner")
                .on(&dispatcher)
                .spawn(async {
                    loop {
                        yield_now().await;
                    }
                });
        };
        let message = panic_of(|| short.block_on(program));
        assert_mentions(&message, &["endless run", "200 turns", "spinner"]);
    }
}

#[test]
fn an_endless_loop_of_blocking_calls_is_stopped() {
    let short = Runtime::simulated(Simulation::new().max_turns(200));
    let program = async {
        loop {
            block_for(seconds(1));
        }
    };
    assert_mentions(
        &panic_of(|| short.block_on(program)),
        &["`block_for`", "200 turns"],
    );
}

/// The message with which a loop around `step` is stopped.
fn spinning(step: impl AsyncFn()) -> String {
    let short = Runtime::simulated(Simulation::new().max_turns(200));
    let program = timeout(seconds(1), async {
        loop {
            step().await;
        }
    });
    panic_of(|| short.block_on(program))
}

#[test]
fn a_loop_that_never_suspends_is_stopped() {
    let (sender, receiver) = channel(1);
    let (_, closed) = channel::<()>(1);
    let (mutex, semaphore) = (Mutex::new(()), Semaphore::new(1));
    for message in [
        spinning(async || delay(seconds(0)).await),
        spinning(async || {
            sender.send(1).await.unwrap();
            receiver.recv().await;
        }),
        spinning(async || drop(mutex.lock().await)),
        spinning(async || drop(semaphore.acquire().await)),
        spinning(async || drop(scope(async {}).await)),
        spinning(async || {
            let (completer, promise) = promise();
            completer.complete(());
            promise.await.unwrap();
        }),
        spinning(async || _ = receiver.try_recv()),
        spinning(async || _ = closed.recv().await),
        spinning(async || _ = now()),
    ] {
        assert_mentions(
            &message,
            &["endless run", "job 0 \"main\"", "never suspends"],
        );
    }
}

#[test]
fn a_thread_that_spins_on_the_clock_is_stopped() {
    let short = Runtime::simulated(Simulation::new().max_turns(200));
    let result = short.block_on(async { spawn_thread(|| while now() < seconds(1) {}).await });
    assert_mentions(
        &result.unwrap_err().to_string(),
        &["endless run", "a thread"],
    );
}

#[test]
fn calls_that_do_not_suspend_are_counted_only_within_one_turn_of_a_simulation() {
    let calls = |count| (0..count).filter(|_| now() < seconds(3600)).count();
    let short = Runtime::simulated(Simulation::new().max_turns(200));
    short.block_on(async {
        for _ in 0..3 {
            assert_eq!(calls(60_000), 60_000);
            yield_now().await;
        }
    });
    assert_eq!(block_on(async { calls(150_000) }), 150_000);
}

#[test]
fn block_on_in_a_thread_of_the_simulation_shares_its_clock() {
    for seed in 0..10 {
        seeded(seed).block_on(async {
            delay(seconds(10)).await;
            let (sender, receiver) = channel(0);
            let thread = spawn_thread(move || {
                block_on(async {
                    with_context(&Dispatcher::pool(2), delay(seconds(3))).await;
                    sender.send(now()).await
                })
            });
            assert_eq!(
                (receiver.recv().await, now()),
                (Some(seconds(3)), seconds(13))
            );
            assert_eq!(thread.await, Ok(Ok(())));
        });
    }
}

#[test]
fn a_thread_that_blocks_for_a_message_which_never_comes_is_diagnosed() {
    let impatient = Runtime::simulated(Simulation::new().patience(seconds(0)));
    let (_sender, receiver) = channel::<()>(0);
    let result =
        impatient.block_on(async { spawn_thread(move || block_on(receiver.recv())).await });
    assert_mentions(
        &result.unwrap_err().to_string(),
        &["deadlock", "waits for a message"],
    );
}

/// The thread never gives the baton back, so it runs in a second process of this test.
#[test]
fn a_thread_that_keeps_the_baton_is_mentioned() {
    if std::env::var_os("STUCK").is_some() {
        let (_sender, receiver) = std::sync::mpsc::channel::<()>();
        return simulate(async { drop(spawn_thread(move || receiver.recv())) });
    }
    let text = complaint_of("a_thread_that_keeps_the_baton", 1);
    assert_mentions(&text, &["kept the simulation to itself for 3s"]);
}
