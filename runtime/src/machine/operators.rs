//! Operators whose order of evaluation depends on their operands' types.

use std::marker::PhantomData;
use std::ops::Deref;

use super::last_call::{ByReference, ByValue, LastCall, Way};
use super::slot::Slot;

/// The left side of `place += value`. `Order` says which side rustc evaluates first: the value if
/// both are evidently numbers, which is `ByValue`, and else the place, as the receiver of a method.
pub struct Target<P: ?Sized, Order>(*mut P, PhantomData<Order>);

/// Remembers the left side.
pub fn left_side<P: ?Sized, Order>(place: *mut P) -> Target<P, Order> {
    Target(place, PhantomData)
}

/// The same in the check. The place stays borrowed, but the right side may read it, as Rust allows.
/// Behind the `*mut`, its type has exactly the lifetimes of the place's.
#[allow(clippy::mut_from_ref, reason = "it never runs")]
pub fn borrowed_side<P: ?Sized>(_place: (&P, *mut P)) -> &mut &mut P {
    super::checks::never()
}

impl<P: ?Sized, Order> Deref for Target<P, Order> {
    type Target = *mut P;

    fn deref(&self) -> &*mut P {
        &self.0
    }
}

impl<P: ?Sized, Order: Way> Slot<Target<P, Order>> {
    /// The answer, which rustc takes from the later call of [`Sides::order`].
    pub fn value_comes_first(&self) -> bool {
        Order::TAKES
    }

    /// The same for the check, in which `by_value()` returns only if the value comes first.
    pub fn order(&self) -> LastCall<Order> {
        LastCall::UNKNOWN
    }

    /// The types of the two sides, once both are known.
    pub fn and<V>(&self, _value: &Slot<V>) -> Sides<P, V, Order> {
        Sides(PhantomData, PhantomData)
    }
}

/// Asks rustc whether an operator is built in. In a generic function it is not, whatever the type.
pub struct Sides<P: ?Sized, V, Order>(PhantomData<fn(&P, V)>, PhantomData<Order>);

// This inherent method wins over `Overloaded::order`.
impl<P: Number, V: Number, Order> Sides<P, V, Order> {
    /// The value comes first.
    pub fn order(self) -> (PhantomData<Order>, PhantomData<ByValue>) {
        (PhantomData, PhantomData)
    }
}

/// See `Sides`.
pub trait Overloaded<Order>: Sized {
    /// The place comes first.
    fn order(self) -> (PhantomData<Order>, PhantomData<ByReference>) {
        (PhantomData, PhantomData)
    }
}

impl<P: ?Sized, V, Order> Overloaded<Order> for Sides<P, V, Order> {}

/// Compiles if the two are one type, and so tells rustc the first.
pub fn settled<Order>(_: (PhantomData<Order>, PhantomData<Order>)) {}

/// A type whose operators are built in.
pub trait Number {}

macro_rules! numbers {
    ($($type:ty)*) => { $(impl Number for $type {})* };
}
numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool);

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
