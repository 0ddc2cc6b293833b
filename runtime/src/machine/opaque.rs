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
use super::slot::Slot;
use crate::frames::node::Continuation;

/// How a macro ended.
pub enum Ended<V, T> {
    /// It gave a value, as an expression does.
    Value(V),
    /// It left or continued a loop around it. The attribute numbers the ways.
    Jump(u32),
    /// It returned from the function.
    Return(T),
}

impl<V, T> Ended<V, T> {
    /// The value of a macro that has not returned, and has no loop around it to leave.
    pub fn value(self) -> V {
        let Ended::Value(value) = self else {
            super::checks::never()
        };
        value
    }
}

/// A macro that is running, or has ended and still holds its temporaries.
pub struct Opaque<V, T> {
    block: Option<Pin<Box<dyn Future<Output = T>>>>,
    exit: Exit<V, T>,
    /// The variables whose remains are in the block, oldest first.
    pub(super) heirs: Vec<Heir>,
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

    /// Reports the macro's value.
    pub fn value(&self, value: V) -> impl Future<Output = ()> + use<V, T> {
        self.with(Ended::Value(value))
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

/// Makes the block that runs a macro.
///
/// # Safety
/// The result goes in a frame, which drops it before anything that the block borrows.
pub unsafe fn opaque<V, T, F: Future<Output = T>>(
    block: impl FnOnce(Exit<V, T>) -> F,
) -> Opaque<V, T> {
    type Block<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;
    let exit = Exit(Rc::new(Cell::new(None)));
    let block: Block<'_, T> = Box::pin(block(Exit(exit.0.clone())));
    // SAFETY: only the lifetime changes, and the caller vouches for that.
    let block = unsafe { std::mem::transmute::<Block<'_, T>, Block<'static, T>>(block) };
    Opaque {
        block: Some(block),
        exit,
        heirs: Vec::new(),
        ended: false,
    }
}

impl<V, T> Slot<Opaque<V, T>> {
    /// Keeps the block. What its macro leaves of one of the `heirs` is dropped when that would be.
    pub unsafe fn run(&self, mut block: Opaque<V, T>, heirs: impl IntoIterator<Item = Heir>) {
        block.heirs.extend(heirs);
        // SAFETY: a macro that ran here before has ended, with its scope.
        unsafe { self.save(block) }
    }

    /// Runs the macro until it ends or waits.
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<Ended<V, T>> {
        // SAFETY: `run` has filled the slot, and nothing else reaches into it.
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
