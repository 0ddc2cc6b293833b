//! Finds the coroutines inside a future of unknown type, by a poll that they do not act on.

use std::cell::RefCell;

use crate::frames::Coroutine;
use crate::frames::hook::{Chain, Hook};
use crate::frames::value::Values;
use crate::frames::view::FrameView;

thread_local! {
    static FOUND: RefCell<Option<(Values, Vec<FrameView>)>> = const { RefCell::new(None) };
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

/// Whether the type of this name is itself a coroutine, so that peeking at it runs nothing at all.
pub(crate) fn is_coroutine(type_name: &'static str) -> bool {
    let path = |name: &'static str| name.split('<').next();
    path(type_name) == path(std::any::type_name::<Coroutine<(), ()>>())
}

/// Reports the frames of a chain that is polled. False if this thread is not peeking.
pub(crate) fn answer_peek(chain: Chain<'_>) -> bool {
    let Some((values, mut found)) = FOUND.try_with(RefCell::take).ok().flatten() else {
        return false;
    };
    found.extend(chain.view(values));
    FOUND.set(Some((values, found)));
    true
}
