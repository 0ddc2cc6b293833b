//! A last method call, which may consume its receiver or only borrow it.
//!
//! The macro cannot tell which `response.text()` does. So an arm has both calls:
//!
//! ```text
//! if text.takes_self() {
//!     text.by_value();
//!     frame.response.take().text()
//! } else {
//!     text.by_reference();
//!     (*frame.response.pointer()).text()
//! }
//! ```
//!
//! `text` is a [`LastCall`], and rustc infers its type from a closure in the check. One of
//! `by_value()` and `by_reference()` then returns an `Infallible`. rustc skips the moves and
//! borrows of what follows such a call, and checks the other branch in full.

use std::convert::Infallible;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll};

use super::checks::{Gate, Type, never};
use super::slot::{Remains, Slot};

/// Whether one call takes its receiver: `W` is `ByValue` or `ByReference`.
pub type LastCall<W> = Type<W>;

impl<W: Way> LastCall<W> {
    /// In the check, gives a closure that makes the call on a [`Ghost`] of the receiver.
    pub fn ask<T, R, Call: FnOnce() -> R + Captures<W>>(
        self,
        _receiver: Type<T>,
        _never_called: impl FnOnce(Ghost<T>) -> Call,
    ) -> Type<R> {
        Type::UNKNOWN
    }

    /// The answer.
    #[inline]
    pub fn takes_self(&self) -> bool {
        W::TAKES
    }

    /// What follows is checked, and can run, only if the call takes its receiver.
    #[inline]
    pub fn by_value(&self) -> W::IfTaken {
        Gate::pass()
    }

    /// What follows is checked, and can run, only if the call borrows its receiver.
    #[inline]
    pub fn by_reference(&self) -> W::IfBorrowed {
        Gate::pass()
    }

    /// Gives the second branch the type of the first, if it is the one that cannot run.
    ///
    /// In `lines.map(|line| ..)` each branch has a closure of its own, and so has its `Map`.
    #[inline]
    pub fn agreeing<Borrowed, Taken>(&self, result: Borrowed) -> Taken
    where
        W: Agrees<Borrowed, Taken>,
    {
        W::convert(result)
    }
}

impl<T, R: Remains<T>> Slot<T, R> {
    /// [`LastCall::takes_self`], for a temporary that is saved in the condition itself.
    #[inline]
    pub fn is_taken_by<W: Way>(&self, call: LastCall<W>) -> bool {
        call.takes_self()
    }
}

/// A type on which a call can be made by value, even where the source only copies or reborrows it.
pub trait Passed {}

impl<T: Copy> Passed for Option<T> {}
impl<T: Copy, E: Copy> Passed for Result<T, E> {}
impl<T: Copy, const N: usize> Passed for [T; N] {}
impl Passed for bool {}
impl<T: ?Sized> Passed for &T {}
impl<T: ?Sized> Passed for &mut T {}

impl<T: Passed> Type<T> {
    /// For a call that the arm has only by value. Of these types, either answer will do.
    pub fn taken_by<W>(self, _: LastCall<ByValue>) -> LastCall<W> {
        never()
    }
}

/// See [`Type::taken_by`].
pub trait MustBeTaken: Sized {
    /// Of any other type, the answer must be that the call consumes it.
    fn taken_by(self, call: LastCall<ByValue>) -> LastCall<ByValue> {
        call
    }
}

impl<T> MustBeTaken for Type<T> {}

/// The method has `self`.
pub struct ByValue;

/// The method has `&self` or `&mut self`, or its receiver is `Copy`.
pub struct ByReference;

/// One of those two.
pub trait Way {
    /// Whether it is [`ByValue`].
    const TAKES: bool;
    /// `()` if it is.
    type IfTaken: Gate;
    /// `()` if it is not.
    type IfBorrowed: Gate;
}

impl Way for ByValue {
    const TAKES: bool = true;
    type IfTaken = ();
    type IfBorrowed = Infallible;
}

impl Way for ByReference {
    const TAKES: bool = false;
    type IfTaken = Infallible;
    type IfBorrowed = ();
}

/// See [`LastCall::agreeing`].
pub trait Agrees<Borrowed, Taken> {
    /// The same value.
    fn convert(result: Borrowed) -> Taken;
}

impl<Borrowed, Taken> Agrees<Borrowed, Taken> for ByValue {
    fn convert(_: Borrowed) -> Taken {
        never()
    }
}

impl<T> Agrees<T, T> for ByReference {
    #[inline]
    fn convert(result: T) -> T {
        result
    }
}

/// Shows in a closure's auto traits how the closure has captured it.
///
/// | captured as | `UnwindSafe` | `Unpin` |
/// | --- | --- | --- |
/// | `Ghost<T>` | yes | no |
/// | `&Ghost<T>` or `&mut Ghost<T>` | no | yes |
pub struct Ghost<T>(pub T);

impl<T> UnwindSafe for Ghost<T> {}
impl<T: NoType> RefUnwindSafe for Ghost<T> {}
impl<T: NoType> Unpin for Ghost<T> {}

/// Nothing has this trait, so an `impl` that needs it switches an auto trait off.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took this call to consume the `{Self}`: make it on a reference, which a `let` has"
)]
pub trait NoType {}

/// A closure that captures a [`Ghost`] in this way.
pub trait Captures<W> {}

impl<Closure: UnwindSafe> Captures<ByValue> for Closure {}
impl<Closure: Unpin> Captures<ByReference> for Closure {}

/// One of two futures.
///
/// A closure among the arguments of a last call is written in both branches, and so has two types.
/// So has a future that holds it, as that of `rx.wait_for(|n| *n > 0)` does.
pub enum Either<A, B> {
    /// The first.
    Left(A),
    /// The second.
    Right(B),
}

impl<A: Future, B: Future<Output = A::Output>> Future for Either<A, B> {
    type Output = A::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<A::Output> {
        // SAFETY: the future is never moved out of its variant.
        unsafe {
            match self.get_unchecked_mut() {
                Either::Left(future) => Pin::new_unchecked(future).poll(context),
                Either::Right(future) => Pin::new_unchecked(future).poll(context),
            }
        }
    }
}

// These inherent methods win over those of `Merges`.
impl<T> Either<T, T> {
    /// The result does not hold the closure, and so has one type.
    #[inline]
    pub fn merged(self) -> T {
        let (Either::Left(result) | Either::Right(result)) = self;
        result
    }

    /// The same.
    #[inline]
    pub fn agreed<W>(self, _: LastCall<W>) -> T {
        self.merged()
    }
}

/// For two results of different types.
pub trait Merges<A, B> {
    /// They go on as one future.
    fn merged(self) -> Self;

    /// The call must be one that consumes, and so gives the first.
    fn agreed(self, call: LastCall<ByValue>) -> A;
}

impl<A, B> Merges<A, B> for Either<A, B> {
    #[inline]
    fn merged(self) -> Self {
        self
    }

    #[inline]
    fn agreed(self, _: LastCall<ByValue>) -> A {
        let Either::Left(result) = self else { never() };
        result
    }
}

/// The first of two futures that are awaited as one.
pub fn left<A: IntoFuture, B>(future: A) -> Either<A::IntoFuture, B> {
    Either::Left(future.into_future())
}

/// The second.
pub fn right<A, B: IntoFuture>(future: B) -> Either<A, B::IntoFuture> {
    Either::Right(future.into_future())
}
