//! Runs a macro whose expansion the attribute cannot see.
//!
//! The macro goes into an `async` block. If that block returns, the macro held a `return` or a
//! `?`. In every other case it reports how it ended through an [`Exit`] and stays suspended,
//! because the macro's temporaries and hidden variables must live to the end of their scope.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::moves::Parts;
use super::slot::Slot;
use crate::frames::chain::Continuation;

/// How a macro ended.
pub enum Ended<V, T> {
    /// It gave a value, as an expression does.
    Value(V),
    /// It left or continued a loop around it. The attribute numbers the ways.
    Jump(u32),
    /// It returned from the function.
    Return(T),
}

/// A macro that is running, or has ended and still holds its temporaries.
pub struct Opaque<V, T> {
    block: Option<Pin<Box<dyn Block<T>>>>,
    exit: Exit<V, T>,
    /// The variable that takes the block over, as the block has what is left of it.
    heir: Option<*const Cell<Option<Keeper>>>,
    ended: bool,
}

/// An ended macro, kept only to drop what it left of a variable.
pub(crate) type Keeper = Pin<Box<dyn Kept>>;

pub(crate) trait Kept {}
impl<F> Kept for F {}

trait Block<T>: Future<Output = T> + Kept {}
impl<F: Future> Block<F::Output> for F {}

/// The block's way to report.
pub struct Exit<V, T>(Rc<Cell<Option<Ended<V, T>>>>);

impl<V, T> Exit<V, T> {
    /// Reports, and goes on only when the macro's scope ends.
    pub fn with(&self, ended: Ended<V, T>) -> impl Future<Output = ()> + use<V, T> {
        self.0.set(Some(ended));
        let mut reported = false;
        std::future::poll_fn(move |_| match std::mem::replace(&mut reported, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
    }

    /// Reports a value that borrows the macro's temporaries.
    ///
    /// # Safety
    /// `Borrowing` is `V` but for its lifetimes, and the value is not used after the macro's scope.
    pub unsafe fn with_borrowed<Borrowing>(
        &self,
        value: Borrowing,
    ) -> impl Future<Output = ()> + use<V, T, Borrowing> {
        const { assert!(size_of::<Borrowing>() == size_of::<V>()) }
        // SAFETY: the caller's promise.
        self.with(Ended::Value(unsafe {
            std::mem::transmute_copy(&std::mem::ManuallyDrop::new(value))
        }))
    }
}

/// Stays suspended until it is dropped.
pub async fn rest() -> ! {
    loop {
        std::future::pending::<()>().await;
    }
}

impl<V, T> Slot<Opaque<V, T>> {
    /// Keeps the block that runs the macro.
    pub unsafe fn enter<F: Future<Output = T>>(&self, block: impl FnOnce(Exit<V, T>) -> F) {
        let exit = Exit(Rc::new(Cell::new(None)));
        let block: Pin<Box<dyn Block<T> + '_>> = Box::pin(block(Exit(exit.0.clone())));
        // SAFETY: the frame drops the block before anything that it borrows.
        unsafe {
            self.save(Opaque {
                block: Some(std::mem::transmute::<
                    Pin<Box<dyn Block<T> + '_>>,
                    Pin<Box<dyn Block<T>>>,
                >(block)),
                exit,
                heir: None,
                ended: false,
            });
        }
    }

    /// What the macro leaves of `variable` is dropped when that variable would be.
    pub unsafe fn bequeath<U>(&self, variable: &Slot<U, Parts<U>>) {
        // SAFETY: the caller's promise.
        unsafe { (*self.in_place()).heir = Some(&raw const variable.remains.keeper) }
    }

    /// Runs the macro until it ends or waits.
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<Ended<V, T>> {
        // SAFETY: the caller's promise.
        let opaque = unsafe { &mut *self.in_place() };
        let block = opaque.block.as_mut().expect("only `drop` takes the block");
        if let Poll::Ready(result) = block.as_mut().poll(continuation.context) {
            return Poll::Ready(Ended::Return(result));
        }
        let ended = opaque.exit.0.take();
        opaque.ended = ended.is_some();
        ended.map_or(Poll::Pending, Poll::Ready)
    }
}

impl<V, T> Drop for Opaque<V, T> {
    fn drop(&mut self) {
        if let (Some(mut block), Some(heir), true) = (self.block.take(), self.heir, self.ended) {
            // The block now leaves the macro's scope, and stops before that of the variable.
            let _ = block.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            // SAFETY: the variable is older than the macro, so its slot is still there.
            unsafe { (*heir).set(Some(block)) }
        }
    }
}

/// Runs a macro that never waits but may return, such as `ensure!`. It is `Done` if it returned.
pub fn returned<T>(block: impl Future<Output = T>) -> Poll<T> {
    pin!(block).poll(&mut Context::from_waker(Waker::noop()))
}
