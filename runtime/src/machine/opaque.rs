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

use super::heirs::{Heir, bequeath, pause};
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
    block: Option<Pin<Box<dyn Future<Output = T>>>>,
    exit: Exit<V, T>,
    /// The variables whose remains are in the block, oldest first.
    heirs: Vec<Heir>,
    ended: bool,
}

/// The block's way to report.
pub struct Exit<V, T>(Rc<Cell<Option<Ended<V, T>>>>);

impl<V, T> Exit<V, T> {
    /// Reports, and goes on only when the macro's scope ends.
    pub fn with(&self, ended: Ended<V, T>) -> impl Future<Output = ()> + use<V, T> {
        self.0.set(Some(ended));
        pause()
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
        // SAFETY: the two types differ only in lifetimes, so they have the same bytes.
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
        let block: Pin<Box<dyn Future<Output = T> + '_>> = Box::pin(block(Exit(exit.0.clone())));
        // SAFETY: the frame drops the block before anything that it borrows.
        unsafe {
            self.save(Opaque {
                block: Some(std::mem::transmute::<
                    Pin<Box<dyn Future<Output = T> + '_>>,
                    Pin<Box<dyn Future<Output = T>>>,
                >(block)),
                exit,
                heirs: Vec::new(),
                ended: false,
            });
        }
    }

    /// What the macro leaves of `variable` is dropped when that variable would be.
    pub unsafe fn bequeath<U>(&self, variable: &Slot<U, Parts<U>>) {
        // SAFETY: `enter` has just filled the slot, and the block has not started.
        unsafe { (*self.pointer()).heirs.push(variable.heir()) }
    }

    /// Runs the macro until it ends or waits.
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<Ended<V, T>> {
        // SAFETY: `enter` has filled the slot, and nothing else reaches into it.
        let opaque = unsafe { &mut *self.pointer() };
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
        let has_heirs = self.ended && !self.heirs.is_empty();
        if let Some(mut block) = self.block.take().filter(|_| has_heirs) {
            // The block now leaves the macro's scope, and stops before that of any variable.
            let _ = block.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            // SAFETY: the variables are older than the macro, so their slots are still there.
            unsafe { bequeath(block, &self.heirs) }
        }
    }
}

/// Runs a macro that never waits but may return, such as `ensure!`. It is `Done` if it returned.
pub fn returned<T>(block: impl Future<Output = T>) -> Poll<T> {
    pin!(block).poll(&mut Context::from_waker(Waker::noop()))
}

/// Gives back an error of `ensure!` as a message in which the condition has `self` for `this`.
pub fn requoted(error: &dyn std::fmt::Display, this: &str) -> String {
    let message = error.to_string();
    let (condition, values) = message.split_at(message.rfind('`').unwrap_or(0));
    let words = condition.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    let renamed = words.map(|word| match word.strip_prefix(this) {
        Some(rest) if !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') => {
            format!("self{rest}")
        }
        _ => word.to_owned(),
    });
    renamed.collect::<String>() + values
}
