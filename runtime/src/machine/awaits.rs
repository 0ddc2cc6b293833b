//! What an `.await` does with its future.
//!
//! A function waits for one future at a time, so all of them share their bytes, in a `union`.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomPinned;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::frames::Coroutine;
use crate::frames::chain::call;
use crate::frames::node::Continuation;

/// A field of a machine's `union Wait`.
pub type Awaited<F> = ManuallyDrop<Waiting<F>>;

/// The future of one `.await`.
#[repr(C)]
pub struct Waiting<F> {
    current: Current,
    future: UnsafeCell<MaybeUninit<F>>,
    /// Its own callees point into it.
    _pinned: PhantomPinned,
}

/// Says which future the union holds, if any. It comes first in each field, so all share it.
#[repr(transparent)]
pub(super) struct Current(Cell<Option<&'static Kind>>);

/// One static table for each type of future.
pub(super) struct Kind {
    drop: unsafe fn(*const Current),
    pub type_name: fn() -> &'static str,
    pub size: usize,
}

impl Current {
    pub(super) fn kind(&self) -> Option<&'static Kind> {
        self.0.get()
    }

    /// Drops the future, if there is one.
    ///
    /// # Safety
    /// `current` points to a whole union of [`Awaited`] fields, whose future is not running.
    #[inline]
    pub(super) unsafe fn clear(current: *const Current) {
        // SAFETY: `begin` noted the kind of the future that it stored, and it is taken only once.
        unsafe {
            if let Some(kind) = (*current).0.take() {
                (kind.drop)(current);
            }
        }
    }
}

impl<F> Waiting<F> {
    const KIND: Kind = Kind {
        // SAFETY: this kind is noted only in a `Waiting<F>` that holds its future.
        drop: |current| unsafe { (*current.cast::<Self>()).place().drop_in_place() },
        type_name: std::any::type_name::<F>,
        size: size_of::<F>(),
    };

    #[inline]
    fn place(&self) -> *mut F {
        self.future.get().cast()
    }

    #[inline]
    fn future(&self) -> *mut F {
        debug_assert!(
            self.current.kind().is_some(),
            "`#[suspend]` wrote a machine that resumes no future: please report this function"
        );
        self.place()
    }

    /// Keeps the future.
    ///
    /// # Safety
    /// The function's last await has ended.
    #[inline]
    pub unsafe fn begin(&self, future: impl IntoFuture<IntoFuture = F>) {
        // SAFETY: no other future is in the union.
        unsafe { self.place().write(future.into_future()) };
        self.current.0.set(Some(const { &Self::KIND }));
    }

    /// An awaited future is dropped when its await ends.
    ///
    /// # Safety
    /// The future is there, and nothing borrows it.
    #[inline]
    unsafe fn finish<T>(&self, step: Poll<T>) -> Poll<T> {
        step.map(|output| {
            // As in rustc's own code, the output leaks if the future's destructor panics.
            let output = ManuallyDrop::new(output);
            self.current.0.set(None);
            // SAFETY: the union is marked empty first, so a panic cannot lead to a second drop.
            unsafe { self.place().drop_in_place() };
            ManuallyDrop::into_inner(output)
        })
    }
}

impl<F: Future> Waiting<F> {
    /// In code that never runs, a value of the output's type.
    pub fn output(&self) -> F::Output {
        super::checks::never()
    }
}

// Awaiting a coroutine links its frames to the caller's. These inherent methods win over
// `Await::resume` wherever rustc knows the type.
impl<T, Source> Waiting<Coroutine<T, Source>> {
    /// Runs the callee, and drops it once it has returned.
    ///
    /// # Safety
    /// This future was begun last, in the frame that got `continuation`.
    #[inline]
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the running frame owns the callee, which returns a `T`.
        unsafe { self.finish(call((*self.future()).root, continuation)) }
    }
}

impl<T, Source> Waiting<Pin<Box<Coroutine<T, Source>>>> {
    /// The same for a recursive call that is boxed, as rustc demands of an `async fn`.
    ///
    /// # Safety
    /// This future was begun last, in the frame that got `continuation`.
    #[inline]
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the running frame owns the callee, which returns a `T`.
        unsafe { self.finish(call((*self.future()).deref().root, continuation)) }
    }
}

/// A coroutine that `#[async_trait]` turns into a `dyn Future<Output = T> + 'a`.
///
/// A type outlives `'a` only if each of its parameters does. An `async` block needs no `T: 'a`, so
/// this has no parameter for `T`.
pub struct ForDyn<Source: Future>(pub Coroutine<Source::Output, Source>);

impl<Source: Future> Future for ForDyn<Source> {
    type Output = Source::Output;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Source::Output> {
        Pin::new(&mut self.0).poll(context)
    }
}

/// Awaiting any other future polls it where it lies in the frame.
pub trait Await<T> {
    /// Polls the future, and drops it once it is done.
    ///
    /// # Safety
    /// This future was begun last, in a frame that does not move.
    unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T>;
}

impl<F: Future> Await<F::Output> for Waiting<F> {
    #[inline]
    unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<F::Output> {
        // SAFETY: the future is there, and stays in place until it is dropped.
        unsafe { self.finish(continuation.poll(Pin::new_unchecked(&mut *self.future()))) }
    }
}
