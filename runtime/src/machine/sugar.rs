//! Stable stand-ins for what rustc uses when it takes `for` and blocks apart.

use std::fmt::{self, Debug};
use std::task::{Context, Poll, Waker};

use super::slot::Slot;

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

/// The result of a function without a tail: `()`, or else its body never ends.
///
/// # Safety
/// `T` is `()` if this is reached.
#[inline]
pub unsafe fn nothing<T>() -> T {
    assert!(size_of::<T>() == 0, "a block without a tail gives `()`");
    // SAFETY: `T` is `()`, which has no bytes to read.
    unsafe { std::ptr::dangling::<T>().read() }
}

/// The same for a block. Where nothing else decides its type, rustc takes `()` in the source, but here
/// it may take `!`.
///
/// # Safety
/// As for [`nothing`].
#[inline]
pub unsafe fn no_tail<T>() -> T {
    const {
        assert!(
            size_of::<Option<T>>() > 0,
            "`#[suspend]` cannot infer the type of a block: give its `let` a type"
        )
    }
    // SAFETY: the caller has promised the same.
    unsafe { nothing() }
}

/// Runs a block up to its next await. It is `Done` if it returned, as one around an `ensure!` may.
#[inline]
pub fn returned<T>(block: impl Future<Output = T>) -> Poll<T> {
    std::pin::pin!(block).poll(&mut Context::from_waker(Waker::noop()))
}

/// What a `join!` gives. A `return` that hides in it would only leave our `async` block, and
/// cannot have this type.
pub struct Joined<T>(pub T);

impl<T: Debug> Debug for Joined<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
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
