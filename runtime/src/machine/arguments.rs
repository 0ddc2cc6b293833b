//! The arguments of a call, on their way into its frame.

use std::marker::PhantomData;

use super::slot::{Remains, Slot};

/// Names types exactly, and owns no value of them.
pub(super) type Types<T> = fn(T) -> T;

/// The earlier arguments, then one more with the way to its slot. It owns no `R`: under
/// `#[instrument]` a call crosses an await, and `Parts` is not `Send`.
pub struct Argument<Earlier, V, R, Find>(
    pub(super) Earlier,
    pub(super) V,
    pub(super) Find,
    pub(super) PhantomData<Types<R>>,
);

/// A list of arguments.
pub trait Arguments<F> {
    /// The same list without the values.
    type Slots: ArgumentSlots<F>;

    /// # Safety
    /// The slots are empty.
    unsafe fn store(self, frame: &F) -> Self::Slots;
}

/// The slots of a list of arguments.
pub trait ArgumentSlots<F> {
    /// Drops the arguments, first to last.
    ///
    /// # Safety
    /// Nothing borrows them.
    unsafe fn clear(&self, frame: &F);
}

impl<F> Arguments<F> for () {
    type Slots = ();
    #[inline]
    unsafe fn store(self, _: &F) {}
}

impl<F> ArgumentSlots<F> for () {
    unsafe fn clear(&self, _: &F) {}
}

impl<F, Earlier: Arguments<F>, V, R: Remains<V>, Find: Fn(&F) -> &Slot<V, R>> Arguments<F>
    for Argument<Earlier, V, R, Find>
{
    type Slots = Argument<Earlier::Slots, PhantomData<Types<V>>, R, Find>;

    #[inline]
    unsafe fn store(self, frame: &F) -> Self::Slots {
        let Argument(earlier, value, find, _) = self;
        // SAFETY: each argument has a slot of its own, which is empty.
        unsafe {
            find(frame).put(value);
            Argument(earlier.store(frame), PhantomData, find, PhantomData)
        }
    }
}

impl<F, Earlier: ArgumentSlots<F>, V, R: Remains<V>, Find: Fn(&F) -> &Slot<V, R>> ArgumentSlots<F>
    for Argument<Earlier, PhantomData<Types<V>>, R, Find>
{
    unsafe fn clear(&self, frame: &F) {
        // SAFETY: nothing borrows the arguments. The guard drops this one even after a panic.
        unsafe {
            let _this_one = (self.2)(frame).scope();
            self.0.clear(frame);
        }
    }
}
