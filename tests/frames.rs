//! A chain of frames at its limits: deep, forgotten, finished, and with destructors that panic.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use unawait::suspend;

const DEEP: u32 = 3_000_000;

/// What the innermost call does.
#[derive(Clone, Copy)]
enum Bottom {
    Return,
    Suspend,
    Hang,
    Panic,
}

/// Counts the calls that have ended, which must end from the innermost outwards.
#[derive(Default)]
struct Tally {
    ended: Cell<u32>,
    out_of_order: Cell<bool>,
    /// The call whose guard panics when it is dropped.
    bomb: Option<u32>,
}

struct Guard<'a>(u32, &'a Tally);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        let Guard(height, tally) = *self;
        if tally.ended.replace(height) + 1 != height {
            tally.out_of_order.set(true);
        }
        if tally.bomb == Some(height) {
            resume_unwind(Box::new("destructor"));
        }
    }
}

impl Tally {
    fn with_bomb(height: u32) -> Tally {
        Tally {
            bomb: Some(height),
            ..Tally::default()
        }
    }

    #[track_caller]
    fn assert_ended(&self, calls: u32) {
        assert_eq!((self.ended.get(), self.out_of_order.get()), (calls, false));
    }
}

#[suspend]
async fn descend(height: u32, bottom: Bottom, tally: &Tally) -> u32 {
    let _guard = Guard(height, tally);
    if height > 1 {
        return descend(height - 1, bottom, tally).await + 1;
    }
    match bottom {
        Bottom::Return => {}
        Bottom::Suspend => pause().await,
        Bottom::Hang => pending::<()>().await,
        Bottom::Panic => {
            pause().await;
            resume_unwind(Box::new("body"));
        }
    }
    1
}

#[test]
fn a_deep_chain_returns_without_suspending() {
    let tally = Tally::default();
    assert_eq!(
        poll(pin!(descend(DEEP, Bottom::Return, &tally))),
        Poll::Ready(DEEP)
    );
    tally.assert_ended(DEEP);
}

#[test]
fn a_deep_chain_suspends_and_returns() {
    let tally = Tally::default();
    let mut chain = pin!(descend(DEEP, Bottom::Suspend, &tally));
    assert_eq!(poll(chain.as_mut()), Poll::Pending);
    tally.assert_ended(0);
    assert_eq!(poll(chain), Poll::Ready(DEEP));
    tally.assert_ended(DEEP);
}

#[test]
fn a_deep_chain_is_cancelled() {
    let tally = Tally::default();
    let mut chain = Box::pin(descend(DEEP, Bottom::Hang, &tally));
    assert_eq!(poll(chain.as_mut()), Poll::Pending);
    drop(chain);
    tally.assert_ended(DEEP);
}

#[test]
fn a_deep_chain_unwinds_in_the_poll_that_panics() {
    let tally = Tally::default();
    let mut chain = pin!(descend(DEEP, Bottom::Panic, &tally));
    assert_eq!(poll(chain.as_mut()), Poll::Pending);
    assert_eq!(panic_of(|| poll(chain.as_mut())), "body");
    tally.assert_ended(DEEP);
}

#[test]
fn two_functions_call_each_other_deeply() {
    #[suspend]
    async fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1).await
    }
    #[suspend]
    async fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1).await
    }
    assert_eq!(poll(pin!(is_odd(DEEP + 1))), Poll::Ready(true));
}

#[test]
fn a_destructor_that_panics_in_a_cancellation_spares_no_caller() {
    for bomb in [1, 50_000, 100_000] {
        let tally = Tally::with_bomb(bomb);
        let mut chain = Box::pin(descend(100_000, Bottom::Hang, &tally));
        assert_eq!(poll(chain.as_mut()), Poll::Pending);
        assert_eq!(panic_of(|| drop(chain)), "destructor");
        tally.assert_ended(100_000);
    }
}

#[test]
fn a_destructor_that_panics_in_a_return_unwinds_the_callers() {
    for bomb in [1, 50_000, 100_000] {
        let tally = Tally::with_bomb(bomb);
        let mut chain = pin!(descend(100_000, Bottom::Suspend, &tally));
        assert_eq!(poll(chain.as_mut()), Poll::Pending);
        assert_eq!(panic_of(|| poll(chain.as_mut())), "destructor");
        tally.assert_ended(100_000);
    }
}

#[test]
fn polling_after_the_end_panics_and_runs_nothing() {
    for bottom in [Bottom::Suspend, Bottom::Panic] {
        let tally = Tally::default();
        let mut chain = pin!(descend(3, bottom, &tally));
        assert_eq!(poll(chain.as_mut()), Poll::Pending);
        _ = catch_unwind(AssertUnwindSafe(|| poll(chain.as_mut())));
        for _ in 0..2 {
            assert!(catch_unwind(AssertUnwindSafe(|| poll(chain.as_mut()))).is_err());
            tally.assert_ended(3);
        }
    }
}

#[test]
fn a_forgotten_chain_drops_nothing_and_disturbs_no_other() {
    let forgotten = Tally::default();
    std::mem::forget(descend(3, Bottom::Hang, &forgotten));
    let mut chain = Box::pin(descend(3, Bottom::Hang, &forgotten));
    assert_eq!(poll(chain.as_mut()), Poll::Pending);
    std::mem::forget(chain);

    let tally = Tally::default();
    assert_eq!(
        poll(pin!(descend(3, Bottom::Return, &tally))),
        Poll::Ready(3)
    );
    tally.assert_ended(3);
    forgotten.assert_ended(0);
}

#[test]
fn a_caller_outlives_a_callee_that_it_forgot() {
    #[suspend]
    async fn caller() -> u32 {
        let tally = Tally::default();
        let mut callee = Box::pin(descend(3, Bottom::Hang, &tally));
        let polled = poll_fn(|context| Poll::Ready(callee.as_mut().poll(context))).await;
        assert_eq!(polled, Poll::Pending);
        std::mem::forget(callee);
        pause().await;
        tally.ended.get()
    }
    let mut chain = pin!(caller());
    assert_eq!(poll(chain.as_mut()), Poll::Pending);
    assert_eq!(poll(chain), Poll::Ready(0));
}

fn poll<F: Future>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

/// Is pending once.
fn pause() -> impl Future<Output = ()> {
    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
    poll_fn(move |_| polls.next().unwrap())
}

fn panic_of<T>(action: impl FnOnce() -> T) -> &'static str {
    let payload = catch_unwind(AssertUnwindSafe(action)).err();
    *payload.expect("it panics").downcast().unwrap()
}
