//! Operators whose order of evaluation depends on their operands' types.

use std::marker::PhantomData;
use std::ops::Deref;

use super::last_call::{LastCall, Way};
use super::late::Late;
use super::slot::Slot;

/// The left side of `place += value`. `Order` says which side rustc evaluates first: the value if
/// both are evidently numbers, which is `ByValue`, and else the place, as the receiver of a method.
///
/// It has the borrow's lifetime, so rustc refuses a place on an arm's stack.
pub struct Target<'place, P: ?Sized, Order>(*mut P, PhantomData<(&'place P, Order)>);

/// Remembers the left side.
pub fn left_side<P: ?Sized, Order>(place: &mut P) -> Target<'_, P, Order> {
    Target(place, PhantomData)
}

/// The same in the check. The place stays borrowed, but the right side may read it, as Rust allows.
/// Behind the `*mut`, its type has exactly the lifetimes of the place's.
#[allow(clippy::mut_from_ref, reason = "it never runs")]
pub fn borrowed_side<P: ?Sized>(_place: (&P, *mut P)) -> &mut &mut P {
    super::checks::never()
}

impl<P: ?Sized, Order> Deref for Target<'_, P, Order> {
    type Target = *mut P;

    fn deref(&self) -> &*mut P {
        &self.0
    }
}

impl<P: ?Sized, Order: Way> Slot<Target<'_, P, Order>> {
    /// The answer, which rustc takes from the later call of [`settled`].
    pub fn value_comes_first(&self) -> bool {
        Order::TAKES
    }

    /// The same for the check, in which `by_value()` returns only if the value comes first.
    pub fn order(&self) -> LastCall<Order> {
        LastCall::UNKNOWN
    }

    /// The types of the two sides, once both are known.
    pub fn and<V>(&self, _value: &Slot<V>) -> Late<(*const P, V)> {
        Late(PhantomData)
    }
}

/// Compiles if the two are one type, and so tells rustc the first.
pub fn settled<Order>(_: LastCall<Order>, _: LastCall<Order>) {}

/// The left side of a comparison, as in `table[0] == reload(&mut table).await`.
///
/// rustc copies a number or a pointer, and borrows anything else. Nobody can tell a borrow of a
/// `Copy` value from a copy of it.
pub struct Left<'place, T: ?Sized>(pub &'place T);

// This inherent method wins over `Borrows::kept`.
impl<T: Copy> Left<'_, T> {
    /// A copy.
    pub fn kept(self) -> std::mem::ManuallyDrop<T> {
        std::mem::ManuallyDrop::new(*self.0)
    }
}

/// See [`Left`].
pub trait Borrows<'place, T: ?Sized> {
    /// The borrow.
    fn kept(self) -> &'place T;
}

impl<'place, T: ?Sized> Borrows<'place, T> for Left<'place, T> {
    fn kept(self) -> &'place T {
        self.0
    }
}
