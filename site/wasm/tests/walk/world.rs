//! What the programs call. Each decision is read from a tape, and each drop is logged.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::mem::forget;
use std::task::Poll;

use unawait_views::walk::Choice;

thread_local! {
    /// Each choice of a walk but `Next`, with its position among those on offer.
    pub static TAPE: RefCell<VecDeque<(Choice, usize)>> = RefCell::default();
    pub static LOG: RefCell<Vec<String>> = RefCell::default();
}

pub struct Loud(pub &'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        LOG.with_borrow_mut(|log| log.push(format!("drop {}", self.0)));
    }
}

pub fn flip() -> bool {
    match TAPE.with_borrow_mut(VecDeque::pop_front) {
        Some((Choice::Way(_), way)) => way == 0,
        other => panic!("the program branches where the walk has {other:?}"),
    }
}

pub fn maybe(name: &'static str) -> Option<Loud> {
    flip().then(|| Loud(name))
}

pub fn attempt(name: &'static str) -> Result<Loud, ()> {
    maybe(name).ok_or(())
}

pub fn items() -> impl Iterator<Item = Loud> {
    let iterator = Loud("iterator");
    std::iter::from_fn(move || {
        let _ = &iterator;
        maybe("item")
    })
}

/// A walk does not look into a call, so what is given to one must not be heard of again.
pub fn eat(value: Loud) {
    forget(value);
}

pub fn eat_both(first: Loud, second: Loud) {
    forget((first, second));
}

pub async fn wait() {
    let unfinished = Loud("the awaited");
    poll_fn(|_| {
        // A cancel stays on the tape, for the scheduler.
        if TAPE.with_borrow(|tape| tape[0].0 == Choice::Cancel) {
            return Poll::Pending;
        }
        match TAPE.with_borrow_mut(VecDeque::pop_front) {
            Some((Choice::Ready, _)) => Poll::Ready(()),
            Some((Choice::NotYet, _)) => Poll::Pending,
            other => panic!("the program waits where the walk has {other:?}"),
        }
    })
    .await;
    eat(unfinished);
}

pub async fn make(name: &'static str) -> Loud {
    wait().await;
    Loud(name)
}

pub async fn fetch(name: &'static str) -> Result<Loud, ()> {
    wait().await;
    attempt(name)
}

pub async fn borrow(_: &Loud) {
    wait().await;
}

pub async fn hold(value: Loud) {
    wait().await;
    eat(value);
}
