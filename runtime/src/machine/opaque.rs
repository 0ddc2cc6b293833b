//! Runs a macro whose expansion the attribute cannot see.
//!
//! The macro goes into an `async` block. If that block returns, the macro held a `return` or a
//! `?`. In every other case it reports how it ended through an [`Exit`] and stays suspended,
//! because the macro's temporaries and hidden variables must live to the end of their scope.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::future::poll_fn;
use std::marker::PhantomPinned;
use std::ops::{Deref, DerefMut};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::Poll;

use super::leftovers::{
    Leftover, SharedBlock, hand_over, leave_scope, outliving, pause, share_out,
};
use super::slot::{Remains, Slot};
use super::step::Stepped;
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
///
/// As a lifetime of the frame's type, `'frame` outlasts each arm. So the block cannot borrow from an arm's
/// stack, not even if a procedural macro names a variable that it was not given.
pub struct Opaque<'frame, V, T> {
    block: Option<Pin<Box<dyn Future<Output = T> + 'frame>>>,
    exit: Exit<V>,
    /// If it has remains of variables, the block goes here once the macro's scope has ended.
    shared: Option<Rc<RefCell<SharedBlock>>>,
    ended: bool,
}

/// The block's way to report.
pub struct Exit<V>(Rc<Report<V>>);

struct Report<V> {
    ended: Cell<Option<Ended<V, Infallible>>>,
    is_lent: Cell<bool>,
}

impl<V> Exit<V> {
    /// Reports, and goes on only when the macro's scope ends.
    pub fn with(&self, ended: Ended<V, Infallible>) -> impl Future<Output = ()> + use<V> {
        self.0.ended.set(Some(ended));
        pause()
    }

    /// Reports the macro's value.
    pub fn value(&self, value: V) -> impl Future<Output = ()> + use<V> {
        self.with(Ended::Value(value))
    }

    /// The same where nothing is left to do but to drop the block.
    pub fn done(&self, value: V) -> impl Future<Output = Never> + use<V> {
        self.0.ended.set(Some(Ended::Value(value)));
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
    ) -> impl Future<Output = ()> + use<V, Borrowing> {
        self.0.is_lent.set(true);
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

impl<'frame, V, T> Slot<Opaque<'frame, V, T>> {
    /// Makes the block that runs a macro.
    pub unsafe fn run<F: Future<Output = T> + 'frame>(&self, block: impl FnOnce(Exit<V>) -> F) {
        // SAFETY: the same holds.
        unsafe { self.run_with([], block) }
    }

    /// The same if the macro may leave something of the `leftovers`, which is dropped when they
    /// would be.
    pub unsafe fn run_with<F: Future<Output = T> + 'frame>(
        &self,
        leftovers: impl IntoIterator<Item = Leftover>,
        block: impl FnOnce(Exit<V>) -> F,
    ) {
        let (ended, is_lent) = Default::default();
        let exit = Exit(Rc::new(Report { ended, is_lent }));
        let leftovers = Vec::from_iter(leftovers);
        let block = Box::pin(block(Exit(exit.0.clone())));
        // SAFETY: a macro that ran here before has ended, with its scope. The check has moved each leftover.
        unsafe {
            self.save(Opaque {
                block: Some(block),
                exit,
                shared: (!leftovers.is_empty()).then(|| share_out(&leftovers)),
                ended: false,
            });
        }
    }

    /// Runs the macro until it ends or waits. What it has `Returned` is a `Done`, as the arms spell it.
    pub unsafe fn resume<S: Stepped<Result = T>>(
        &self,
        continuation: &mut Continuation<'_, '_>,
    ) -> Poll<Ended<V, S>> {
        // SAFETY: `run` has filled the slot, and nothing else reaches into it.
        let opaque = unsafe { &mut *self.pointer() };
        let block = opaque.block.as_mut().expect("only `drop` takes the block");
        continuation.poll(pin!(poll_fn(|context| {
            if let Poll::Ready(result) = block.as_mut().poll(context) {
                return Poll::Ready(Ended::Returned(S::from_step(Poll::Ready(result))));
            }
            let ended = opaque.exit.0.ended.take();
            opaque.ended = ended.is_some();
            match ended {
                Some(Ended::Value(value)) => Poll::Ready(Ended::Value(value)),
                Some(Ended::Jump(way)) => Poll::Ready(Ended::Jump(way)),
                None => Poll::Pending,
            }
        })))
    }
}

impl<V, T> Drop for Opaque<'_, V, T> {
    fn drop(&mut self) {
        let shared = self.shared.take().filter(|_| self.ended);
        if let (Some(mut block), Some(shared)) = (self.block.take(), shared) {
            // The block now leaves the macro's scope, and stops before that of any variable.
            let is_lent = self.exit.0.is_lent.get();
            leave_scope(block.as_mut(), is_lent);
            // SAFETY: the frame clears a variable before anything that is older.
            unsafe { hand_over(block, is_lent, &mut shared.borrow_mut()) }
        }
    }
}

/// Gives back an error of `ensure!` as a message in which the condition has `self` for `this`.
pub fn requoted(error: &impl std::fmt::Display, this: &str) -> String {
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

/// A variable of the frame, as a macro gets it that only calls a method on it:
/// `must!(file.name())`. So does a closure such as `|| list.sort()`.
///
/// The macro has a `&mut Alias`, through which the call borrows the value as it needs. Since this
/// is not `Unpin`, that reference does not claim to be the only one.
#[repr(transparent)]
pub struct Alias<T>(T, PhantomPinned);

impl<T, R: Remains<T>> Slot<T, R> {
    /// See [`Alias`].
    pub unsafe fn alias<'any>(&self) -> &'any mut Alias<T> {
        // SAFETY: the check has the macro with an alias too, and the macro or the closure with the variable itself.
        unsafe { &mut *self.pointer().cast() }
    }
}

/// The same in the check, where it is good for as long as the variable is borrowed.
#[allow(clippy::mut_from_ref, reason = "it never runs")]
pub fn alias<T>(_variable: &T) -> &mut Alias<T> {
    super::checks::never()
}

impl<T> Deref for Alias<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Alias<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
