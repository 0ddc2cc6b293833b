//! Reads a coroutine whose type is hidden, by a poll that it answers without resuming.

use crate::frames::Coroutine;
use crate::frames::hook::{Chain, Hook};
use crate::frames::value::Values;
use crate::frames::view::FrameView;
use crate::support::Local;

thread_local! {
    static FOUND: Local<(Values, Vec<FrameView>)> = const { Local::new() };
}

/// Runs `poll`. A coroutine that it polls does not resume: it reports its frames and is pending.
/// `values` must be such as run none of the user's code.
pub(crate) fn peek(values: Values, poll: impl FnOnce()) -> Vec<FrameView> {
    Hook::open();
    scopeguard::defer!(Hook::close());
    Local::lend(&FOUND, (values, Vec::new()), || {
        poll();
        Local::with(&FOUND, |(_, frames)| std::mem::take(frames)).unwrap_or_default()
    })
}

/// Reports the frames of a chain that is polled. False if this thread is not peeking.
pub(crate) fn answer_peek(chain: Chain<'_>) -> bool {
    Local::with(&FOUND, |(values, found)| *found = chain.view(*values)).is_some()
}

/// Whether the type of this name is itself a coroutine, so that peeking at it runs nothing at all.
pub(crate) fn is_coroutine(type_name: &str) -> bool {
    let name = std::any::type_name::<Coroutine<(), ()>>();
    // `unawait::frames::Coroutine<`
    type_name.starts_with(name.split_inclusive('<').next().unwrap_or(name))
}
