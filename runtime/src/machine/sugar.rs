//! Stable stand-ins for what rustc uses when it takes `?` and `for` apart.

use std::convert::Infallible;
use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Poll;

use super::slot::Slot;

/// The operand of `?`.
#[diagnostic::on_unimplemented(message = "the `?` operator cannot be applied to `{Self}`")]
pub trait Try {
    /// What `?` gives.
    type Output;
    /// What `?` returns early with.
    type Residual;
    /// Tells the two apart.
    fn branch(self) -> ControlFlow<Self::Residual, Self::Output>;
}

/// A result that `?` can make of a residual.
pub trait FromResidual<R> {
    /// Converts it.
    fn from_residual(residual: R) -> Self;
}

/// What `?` returns. A conversion that records its caller sees the line of the `?`.
#[track_caller]
#[inline]
pub fn residual<T: FromResidual<R>, R>(residual: R) -> T {
    T::from_residual(residual)
}

impl<T> Try for Option<T> {
    type Output = T;
    type Residual = Option<Infallible>;
    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or(Break(None), Continue)
    }
}

impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Residual = Result<Infallible, E>;
    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or_else(|error| Break(Err(error)), Continue)
    }
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
    type Residual = ControlFlow<B, Infallible>;
    fn branch(self) -> ControlFlow<Self::Residual, C> {
        self.map_break(Break)
    }
}

impl<T, E> Try for Poll<Result<T, E>> {
    type Output = Poll<T>;
    type Residual = Result<Infallible, E>;
    fn branch(self) -> ControlFlow<Self::Residual, Poll<T>> {
        match self {
            Poll::Ready(result) => Try::branch(result).map_continue(Poll::Ready),
            Poll::Pending => Continue(Poll::Pending),
        }
    }
}

impl<T, E> Try for Poll<Option<Result<T, E>>> {
    type Output = Poll<Option<T>>;
    type Residual = Result<Infallible, E>;
    fn branch(self) -> ControlFlow<Self::Residual, Self::Output> {
        Try::branch(self.map(Option::transpose))
    }
}

impl<T> FromResidual<Option<Infallible>> for Option<T> {
    fn from_residual(_: Option<Infallible>) -> Self {
        None
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Result<T, F> {
    #[track_caller]
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        Err(F::from(error))
    }
}

impl<B, C> FromResidual<ControlFlow<B, Infallible>> for ControlFlow<B, C> {
    fn from_residual(Break(value): ControlFlow<B, Infallible>) -> Self {
        Break(value)
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Poll<Result<T, F>> {
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        Poll::Ready(Err(F::from(error)))
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Poll<Option<Result<T, F>>> {
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        Poll::Ready(Some(Err(F::from(error))))
    }
}

impl<I: Iterator> Slot<I> {
    /// Keeps the iterator of a `for` loop.
    ///
    /// # Safety
    /// See [`Slot`].
    #[inline]
    pub unsafe fn iterate(&self, items: impl IntoIterator<IntoIter = I>) {
        // SAFETY: the loop starts here, so nothing borrows an older iterator.
        unsafe { self.save(items.into_iter()) }
    }

    /// The loop's next item.
    ///
    /// # Safety
    /// See [`Slot`].
    #[inline]
    pub unsafe fn next(&self) -> Option<I::Item> {
        // SAFETY: `iterate` has filled the slot, and an item cannot borrow its iterator.
        unsafe { (*self.pointer()).next() }
    }
}

/// The value of a block without a tail: `()`, or else the block never ends.
///
/// # Safety
/// `T` is `()` if this is reached.
#[inline]
pub unsafe fn nothing<T>() -> T {
    assert!(size_of::<T>() == 0, "a block without a tail gives `()`");
    // SAFETY: `T` is `()`, which has no bytes to read.
    unsafe { std::ptr::dangling::<T>().read() }
}

/// The type `!`, which stable Rust can name only as a function's result.
pub type Never = <fn() -> ! as Function>::Output;

/// See [`Never`].
pub trait Function {
    /// The function's result.
    type Output;
}

impl<T> Function for fn() -> T {
    type Output = T;
}

/// A constant buffer at a word boundary.
///
/// Rust promises bytes no alignment, but rustc's layout often gives them one, and code that hands
/// buffers to a device comes to rely on it. A machine moves its buffers, so it aligns them all.
#[repr(C, align(4))]
pub struct Aligned<T>(pub T);
