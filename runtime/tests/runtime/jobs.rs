use std::cell::Cell;
use std::future::pending;
use std::rc::Rc;
use std::{fmt, thread};

use unawait::*;

use crate::{Log, assert_mentions, fail, panic_of, poll_once, seconds};

#[test]
fn block_on_takes_a_future_that_borrows_and_is_not_send() {
    let count = Rc::new(Cell::new(0));
    let borrowed = block_on(async {
        yield_now().await;
        count.set(1);
        &count
    });
    assert_eq!(borrowed.get(), 1);
}

#[test]
fn block_on_waits_for_descendants_whose_handles_were_dropped() {
    let log = Log::default();
    let noting = log.clone();
    simulate(async {
        spawn(async {
            spawn(async move {
                delay(seconds(5)).await;
                noting.note(now().as_secs());
            });
        });
    });
    assert_eq!(log.take(), ["5"]);
}

#[test]
fn turns_are_first_in_first_out() {
    let log = Log::default();
    block_on(async {
        for name in ["a", "b", "c"] {
            let log = log.clone();
            spawn(async move {
                log.note(format!("{name}1"));
                yield_now().await;
                log.note(format!("{name}2"));
            });
        }
        log.note("main");
    });
    assert_eq!(log.take(), ["main", "a1", "b1", "c1", "a2", "b2", "c2"]);
}

#[test]
fn many_wakes_give_one_turn() {
    let polls = Cell::new(0);
    let counting = std::future::poll_fn(|cx| {
        if polls.replace(polls.get() + 1) == 0 {
            (0..5).for_each(|_| cx.waker().wake_by_ref());
        }
        std::task::Poll::<()>::Pending
    });
    simulate(async { timeout(seconds(1), counting).await.unwrap_err() });
    assert_eq!(polls.get(), 3, "the start, the wakes and the timer");
}

#[test]
fn local_jobs_share_an_rc() {
    let count = Rc::new(Cell::new(0));
    block_on(async {
        let add = |count: Rc<Cell<u32>>| async move { count.set(count.get() + 1) };
        let jobs = (0..3).map(|_| spawn_local(add(count.clone())));
        join_all(jobs).await.unwrap();
    });
    assert_eq!((count.get(), Rc::strong_count(&count)), (3, 1));
}

#[test]
fn a_local_job_is_dropped_on_its_own_thread_whoever_cancels_it() {
    let dropped_on = Rc::new(Cell::new(None));
    let witness = scopeguard::guard(dropped_on.clone(), |place| {
        place.set(Some(thread::current().id()));
    });
    block_on(async {
        let job = spawn_local(async move {
            let _witness = witness;
            pending::<()>().await;
        });
        yield_now().await;
        spawn_thread(move || job.cancel()).await.unwrap();
    });
    assert_eq!(dropped_on.get(), Some(thread::current().id()));
}

#[test]
fn a_job_has_an_id_a_name_and_a_state() {
    simulate(async {
        let mut job = JobBuilder::new().name("parent").spawn(async {
            spawn(delay(seconds(4)));
            delay(seconds(2)).await;
        });
        assert_eq!(
            (job.id().to_string(), job.name()),
            ("1".into(), Some("parent"))
        );
        assert_eq!(job.state(), JobState::Ready);
        delay(seconds(1)).await;
        assert_eq!(job.state(), JobState::Suspended);
        delay(seconds(2)).await;
        assert_eq!(job.state(), JobState::Completing);
        (&mut job).await.unwrap();
        assert_eq!((job.state(), now()), (JobState::Completed, seconds(4)));
    });
}

#[test]
fn a_job_on_another_thread_is_seen_running() {
    simulate(async {
        let on_pool = JobBuilder::new().on(&Dispatcher::pool(1));
        let job = on_pool.spawn(async { block_for(seconds(2)) });
        delay(seconds(1)).await;
        assert_eq!(job.state(), JobState::Running);
    });
}

#[test]
fn cancelling_drops_the_whole_subtree_before_the_handle_answers() {
    let log = Log::default();
    simulate(async {
        let (parent, child) = (log.until_cancelled("parent"), log.until_cancelled("child"));
        let mut job = spawn(async {
            spawn(child);
            parent.await;
        });
        let neighbour = spawn(delay(seconds(2)));
        delay(seconds(1)).await;
        job.cancel();
        assert_eq!(job.state(), JobState::Cancelling);
        assert!(matches!((&mut job).await, Err(JobError::Cancelled)));
        assert_eq!(job.state(), JobState::Cancelled);
        assert_eq!(log.take(), ["parent", "child"]);
        assert!(neighbour.await.is_ok());
    });
}

#[test]
fn a_job_cancelled_before_its_first_turn_never_runs() {
    block_on(async {
        let job = spawn(async { fail("it ran") });
        job.cancel();
        assert!(matches!(job.await, Err(JobError::Cancelled)));
    });
}

#[test]
fn the_child_of_a_cancelled_job_never_runs() {
    simulate(async {
        let job = JobBuilder::new().on(&Dispatcher::pool(2)).spawn(async {
            block_for(seconds(2));
            spawn(async { fail("it ran") });
            block_for(seconds(2));
        });
        delay(seconds(1)).await;
        job.cancel();
        assert!(matches!(job.await, Err(JobError::Cancelled)));
    });
}

#[test]
fn cancelling_a_job_that_is_done_keeps_its_result() {
    block_on(async {
        let job = spawn(async { 7 });
        yield_now().await;
        job.cancel();
        assert_eq!(job.await.unwrap(), 7);
    });
}

#[test]
fn a_job_that_returns_in_the_step_in_which_it_is_cancelled_gives_its_value() {
    simulate(async {
        let (sender, receiver) = channel(1);
        sender.send(7).await.unwrap();
        let take = timeout(seconds(9), async move {
            block_for(seconds(2));
            receiver.recv().await
        });
        let job = JobBuilder::new().on(&Dispatcher::pool(1)).spawn(take);
        delay(seconds(1)).await;
        job.cancel();
        assert_eq!(job.await.unwrap(), Ok(Some(7)));
    });
}

#[test]
fn a_job_whose_child_was_cancelled_with_it_gives_no_value() {
    simulate(async {
        let job = JobBuilder::new().on(&Dispatcher::pool(2)).spawn(async {
            spawn(pending::<()>());
            block_for(seconds(2));
        });
        delay(seconds(1)).await;
        job.cancel();
        assert!(matches!(job.await, Err(JobError::Cancelled)));
    });
}

#[test]
fn an_output_that_nobody_takes_is_dropped() {
    let log = Log::default();
    block_on(async {
        drop(spawn(std::future::ready(log.on_drop("detached"))));
        let kept = spawn(std::future::ready(log.on_drop("kept")));
        yield_now().await;
        assert_eq!(log.take(), ["detached"]);
        drop(kept);
        assert_eq!(log.take(), ["kept"]);
    });
}

#[test]
fn a_handle_wakes_whoever_polled_it_last() {
    simulate(async {
        let mut job = spawn(delay(seconds(1)));
        assert!(poll_once(&mut job).await.is_pending());
        assert!(spawn(job).await.unwrap().is_ok());
    });
}

#[test]
fn a_handle_can_be_awaited_by_another_runtime() {
    let output = block_on(async {
        let job = spawn(async {
            delay(std::time::Duration::from_millis(30)).await;
            7
        });
        spawn_thread(|| block_on(job).unwrap()).await
    });
    assert_eq!(output, Ok(7));
}

#[test]
fn a_waker_may_outlive_its_runtime() {
    let log = Log::default();
    let witness = log.on_drop("dropped");
    let waker = block_on(std::future::poll_fn(move |cx| {
        let _ = &witness;
        std::task::Poll::Ready(cx.waker().clone())
    }));
    assert_eq!(log.take(), ["dropped"]);
    thread::spawn(|| waker.wake()).join().unwrap();
}

#[test]
fn join_all_keeps_the_order_of_its_jobs() {
    let after = |wait| async move {
        delay(seconds(wait)).await;
        wait
    };
    simulate(async {
        let outputs = join_all([3, 1, 2].map(after).map(spawn)).await;
        assert_eq!((outputs.unwrap(), now()), (vec![3, 1, 2], seconds(3)));
    });
}

#[test]
fn join_all_waits_for_the_rest_after_an_error() {
    simulate(async {
        let jobs = [1, 2].map(seconds).map(delay).map(spawn);
        jobs[0].cancel();
        assert!(matches!(join_all(jobs).await, Err(JobError::Cancelled)));
        assert_eq!(now(), seconds(2));
    });
}

#[test]
fn a_panic_of_the_root_keeps_its_payload() {
    let caught = std::panic::catch_unwind(|| block_on(async { std::panic::panic_any(7_u8) }));
    assert_eq!(caught.unwrap_err().downcast_ref(), Some(&7_u8));
}

#[test]
fn a_failure_that_nobody_awaits_fails_block_on_after_the_others_are_dropped() {
    let log = Log::default();
    let message = panic_of(|| {
        block_on(async {
            spawn(log.until_cancelled("sibling"));
            JobBuilder::new().name("bad").spawn(async { fail("boom") });
        });
    });
    assert_mentions(&message, &["job 2 \"bad\"", "jobs.rs", "panicked: boom"]);
    assert_eq!(log.take(), ["sibling"]);
}

#[test]
fn a_panic_in_the_destructor_of_an_unwanted_output_is_a_failure() {
    let bomb = scopeguard::guard((), |()| fail("boom"));
    let result = block_on(scope(async { drop(spawn(async { bomb })) }));
    assert_eq!(result.unwrap_err().message(), "boom");
}

#[test]
fn an_error_that_panics_when_printed_is_still_a_failure() {
    #[derive(Debug)]
    struct Unprintable;
    impl std::error::Error for Unprintable {}
    impl fmt::Display for Unprintable {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("boom")
        }
    }
    let failing = async { Err::<(), _>(Unprintable) };
    let result = block_on(scope(async { drop(try_spawn(failing)) }));
    assert_eq!(result.unwrap_err().message(), "boom");
}
