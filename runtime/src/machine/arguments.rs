//! The arguments of a call, on their way into its frame.

use std::marker::PhantomData;

use super::slot::{Remains, Slot};

/// Names types exactly, and owns no value of them.
pub(super) type Types<T> = fn(T) -> T;

/// The ways to the slots of the earlier arguments, and then to that of a `V`.
pub struct Argument<Earlier, V, R, Find>(
    pub(super) Earlier,
    pub(super) Find,
    pub(super) PhantomData<Types<(V, R)>>,
);

/// The slots of a list of arguments.
pub trait Arguments<F> {
    /// Their values, as `(((), first), second)`.
    type Values;

    /// # Safety
    /// The slots are empty.
    unsafe fn store(&self, values: Self::Values, frame: &F);

    /// Drops the arguments, first to last.
    ///
    /// # Safety
    /// Nothing borrows them.
    unsafe fn clear(&self, frame: &F);
}

impl<F> Arguments<F> for () {
    type Values = ();

    #[inline]
    unsafe fn store(&self, (): (), _: &F) {}

    unsafe fn clear(&self, _: &F) {}
}

impl<F, Earlier: Arguments<F>, V, R: Remains<V>, Find: Fn(&F) -> &Slot<V, R>> Arguments<F>
    for Argument<Earlier, V, R, Find>
{
    type Values = (Earlier::Values, V);

    #[inline]
    unsafe fn store(&self, (earlier, value): Self::Values, frame: &F) {
        // SAFETY: each argument has a slot of its own, which is empty.
        unsafe {
            (self.1)(frame).put(value);
            self.0.store(earlier, frame);
        }
    }

    unsafe fn clear(&self, frame: &F) {
        // SAFETY: nothing borrows the arguments. The guard drops this one even after a panic.
        unsafe {
            let _this_one = (self.1)(frame).scope();
            self.0.clear(frame);
        }
    }
}
