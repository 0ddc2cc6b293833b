//! What an `.await` does with the future that waits in a slot.

use std::ops::Deref;
use std::pin::Pin;
use std::task::Poll;

use super::slot::Slot;
use crate::frames::Coroutine;
use crate::frames::chain::{Continuation, call};

// Awaiting a coroutine links its frames to the caller's. These inherent methods win over
// `Await::resume` wherever rustc knows the type.
impl<T, Source> Slot<Coroutine<T, Source>> {
    /// Runs the callee, and drops it once it has returned.
    ///
    /// # Safety
    /// The slot is full, and belongs to the frame that got `continuation`.
    #[inline]
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the caller's promise.
        unsafe { self.finish(call((*self.in_place()).root, continuation)) }
    }
}

impl<T, Source> Slot<Pin<Box<Coroutine<T, Source>>>> {
    /// The same for a recursive call that is boxed, as rustc demands of an `async fn`.
    ///
    /// # Safety
    /// The slot is full, and belongs to the frame that got `continuation`.
    #[inline]
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
        // SAFETY: the caller's promise.
        unsafe { self.finish(call((*self.in_place()).deref().root, continuation)) }
    }
}

/// Awaiting any other future polls it where it lies in the frame.
pub trait Await<T> {
    /// Polls the future, and drops it once it is done.
    ///
    /// # Safety
    /// The slot is full, and does not move while it is.
    unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<T>;
}

impl<F: Future> Await<F::Output> for Slot<F> {
    #[inline]
    unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<F::Output> {
        // SAFETY: the caller's promise.
        unsafe { self.finish(Pin::new_unchecked(&mut *self.in_place()).poll(continuation.context)) }
    }
}

impl<F> Slot<F> {
    /// An awaited future is dropped when its await ends.
    #[inline]
    unsafe fn finish<T>(&self, step: Poll<T>) -> Poll<T> {
        step.map(|output| {
            // As in rustc's own code, the output leaks if the future's destructor panics.
            let output = std::mem::ManuallyDrop::new(output);
            // SAFETY: nothing borrows a future that is being awaited.
            unsafe { self.clear() };
            std::mem::ManuallyDrop::into_inner(output)
        })
    }
}
