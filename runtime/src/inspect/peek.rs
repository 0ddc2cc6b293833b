//! Finds the coroutines inside a future of unknown type, by a poll that is made only to look.

use std::cell::{Cell, RefCell};
use std::task::Waker;

use super::notes::Notes;
use crate::frames::Coroutine;
use crate::frames::hook::{Chain, Hook};
use crate::frames::value::Values;
use crate::frames::view::FrameView;

thread_local! {
    static FOUND: RefCell<Option<(Values, Vec<FrameView>)>> = const { RefCell::new(None) };
    static IS_PROBING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `poll`. A coroutine that it polls does not resume: it reports its frames and is pending.
pub(crate) fn peek(values: Values, poll: impl FnOnce()) -> Vec<FrameView> {
    Hook::open();
    scopeguard::defer! {
        Hook::close();
        FOUND.set(None);
    }
    FOUND.set(Some((values, Vec::new())));
    poll();
    FOUND.take().map_or_else(Vec::new, |(_, frames)| frames)
}

/// Reports the frames of a chain that is polled. False if this thread is not peeking.
pub(crate) fn answer_peek(chain: Chain<'_>) -> bool {
    let Some((values, mut found)) = FOUND.try_with(RefCell::take).ok().flatten() else {
        return false;
    };
    found.extend(chain.view(values, usize::MAX));
    FOUND.set(Some((values, found)));
    true
}

/// Runs `poll`, on a future that has not been woken. Each coroutine in it resumes, polls what it
/// awaits, and suspends where it was. So this finds those inside other futures, as [`peek`] cannot.
pub(crate) fn probe(poll: impl FnOnce()) -> Vec<FrameView> {
    let _restore = scopeguard::guard(IS_PROBING.replace(true), |was| IS_PROBING.set(was));
    let notes = Notes::new(usize::MAX);
    // The waker matters only from one poll to the next.
    notes.take_during(Waker::noop(), poll);
    notes.frames()
}

pub(crate) fn is_probing() -> bool {
    IS_PROBING.get()
}

/// Whether the type of this name is itself a coroutine, so that peeking at it runs nothing at all.
pub(crate) fn is_coroutine(type_name: &str) -> bool {
    type_name.starts_with(coroutine_path())
}

/// Whether the type of this name has a coroutine, an `async` body, a closure or a `dyn` in it.
pub(crate) fn may_hold_coroutine(type_name: &str) -> bool {
    let signs = [coroutine_path(), "{", "dyn "];
    signs.iter().any(|sign| type_name.contains(sign))
}

/// `unawait::frames::Coroutine<`
fn coroutine_path() -> &'static str {
    let name = std::any::type_name::<Coroutine<(), ()>>();
    name.split_inclusive('<').next().unwrap_or(name)
}
