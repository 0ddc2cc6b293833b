//! Runs a macro whose expansion the attribute cannot see.
//!
//! The macro goes into an `async` block. If that block returns, the macro held a `return` or a
//! `?`. In every other case it reports how it ended through an [`Exit`] and stays suspended,
//! because the macro's temporaries and hidden variables must live to the end of their scope.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::leftovers::{Leftover, outliving, pause, share_out};
use super::slot::{Remains, Slot};
use super::sugar::Never;
use crate::frames::node::Continuation;

/// How a macro ended.
pub enum Ended<V, T> {
    /// It gave a value, as an expression does.
    Value(V),
    /// It left or continued a loop around it. The attribute numbers the ways.
    Jump(u32),
    /// It returned from the function.
    Returned(T),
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
    pub(super) leftovers: Vec<Leftover>,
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

    /// The same where nothing is left to do but to drop the block.
    pub fn done(&self, value: V) -> impl Future<Output = Never> + use<V, T> {
        self.0.set(Some(Ended::Value(value)));
        stay()
    }

    /// Reports a value that may borrow the block's temporaries and variables.
    ///
    /// # Safety
    /// The check has the macro where its value is used, so no such use outlasts what it borrows.
    pub unsafe fn lend<Borrowing>(
        &self,
        value: Borrowing,
        same_type: fn(Borrowing) -> V,
    ) -> impl Future<Output = ()> + use<V, T, Borrowing> {
        // SAFETY: `V` is a type of the frame, so no lifetime in it can end inside an arm.
        self.value(unsafe { outliving(value, same_type) })
    }
}

/// Stays suspended until it is dropped.
pub async fn stay() -> ! {
    loop {
        std::future::pending::<()>().await;
    }
}

impl<V, T> Slot<Opaque<V, T>> {
    /// Makes the block that runs a macro.
    pub unsafe fn run<F: Future<Output = T>>(&self, block: impl FnOnce(Exit<V, T>) -> F) {
        // SAFETY: the same holds.
        unsafe { self.run_with([], block) }
    }

    /// The same if the macro may leave something of the `leftovers`, which is dropped when they would be.
    pub unsafe fn run_with<F: Future<Output = T>>(
        &self,
        leftovers: impl IntoIterator<Item = Leftover>,
        block: impl FnOnce(Exit<V, T>) -> F,
    ) {
        type Block<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;
        let exit = Exit(Rc::new(Cell::new(None)));
        let block: Block<'_, T> = Box::pin(block(Exit(exit.0.clone())));
        // SAFETY: only the lifetime changes, and the frame drops the block before what that borrows.
        // A macro that ran here before has ended, with its scope.
        unsafe {
            let block = Some(std::mem::transmute::<Block<'_, T>, Block<'static, T>>(
                block,
            ));
            self.save(Opaque {
                block,
                exit,
                leftovers: Vec::from_iter(leftovers),
                ended: false,
            });
        }
    }

    /// Runs the macro until it ends or waits.
    pub unsafe fn resume(&self, continuation: &mut Continuation<'_, '_>) -> Poll<Ended<V, T>> {
        // SAFETY: `run` has filled the slot, and nothing else reaches into it.
        let opaque = unsafe { &mut *self.pointer() };
        let block = opaque.block.as_mut().expect("only `drop` takes the block");
        if let Poll::Ready(result) = block.as_mut().poll(continuation.context) {
            return Poll::Ready(Ended::Returned(result));
        }
        let ended = opaque.exit.0.take();
        opaque.ended = ended.is_some();
        ended.map_or(Poll::Pending, Poll::Ready)
    }
}

impl<V, T> Drop for Opaque<V, T> {
    fn drop(&mut self) {
        let has_leftovers = self.ended && !self.leftovers.is_empty();
        if let Some(mut block) = self.block.take().filter(|_| has_leftovers) {
            // The block now leaves the macro's scope, and stops before that of any variable.
            let _ = block.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            // SAFETY: the variables are older than the macro, so their slots are still there.
            unsafe { share_out(block, &self.leftovers) }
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

/// Stands for a variable of the frame in a macro that only calls a method on it: `must!(file.name())`.
pub struct Alias<T>(*mut T);

impl<T, R: Remains<T>> Slot<T, R> {
    /// See [`Alias`].
    pub unsafe fn alias(&self) -> Alias<T> {
        Alias(self.pointer())
    }
}

impl<T> Deref for Alias<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the check has the same call on the variable itself.
        unsafe { &*self.0 }
    }
}

impl<T> DerefMut for Alias<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.0 }
    }
}
