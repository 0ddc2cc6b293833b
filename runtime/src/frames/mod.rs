//! Frames: what a `#[suspend]` function returns, and the parts its machine is made of.
//!
//! Nothing here knows of the scheduler. A [`Coroutine`] is an ordinary future.

pub(crate) mod chain;
pub(crate) mod copy;
pub(crate) mod hook;
pub(crate) mod node;
pub(crate) mod plain;
pub(crate) mod table;
pub(crate) mod value;
pub(crate) mod view;

use std::fmt;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};

use node::Link;

/// A call of a [`#[suspend]`](crate::suspend) function: a future over a chain of heap frames.
///
/// `T` is the function's result. `Source` is the type of the function's body as rustc would
/// have compiled it. No value of it exists: it lends the coroutine its lifetimes and its
/// auto traits, so a coroutine is `Send` exactly when the plain `async fn` would be.
///
/// Dropping a coroutine cancels it: its frames are dropped from the innermost outwards.
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct Coroutine<T, Source> {
    pub(crate) root: Link,
    source: PhantomData<(fn() -> T, Source)>,
}

// SAFETY: between polls the frames hold no result, and no value that `Source` would not hold.
unsafe impl<T, Source: Send> Send for Coroutine<T, Source> {}
// SAFETY: as for `Send`. Through `&self` the frames are only read.
unsafe impl<T, Source: Sync> Sync for Coroutine<T, Source> {}
// The frames are on the heap, so moving the coroutine moves none of them.
impl<T, Source> Unpin for Coroutine<T, Source> {}
impl<T, Source: UnwindSafe> UnwindSafe for Coroutine<T, Source> {}
impl<T, Source: RefUnwindSafe> RefUnwindSafe for Coroutine<T, Source> {}

impl<T, Source> Coroutine<T, Source> {
    /// # Safety
    /// `root` is an unstarted frame that nothing else owns, and does what the body `Source` does.
    #[inline]
    pub(crate) unsafe fn from_root(root: Link) -> Self {
        let source = PhantomData;
        Coroutine { root, source }
    }
}

/// Stands in a coroutine's type, so that the error for a forgotten `.await` has the word.
#[doc(hidden)]
pub trait NotYetAwaited {}

impl<Source> NotYetAwaited for Source {}

impl<T, Source> fmt::Debug for Coroutine<T, Source> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Coroutine").finish_non_exhaustive()
    }
}
