//! Asks rustc whether anybody can tell when a place is named, and which side of a `+=` comes first.
//!
//! For `write!(log, "{}", next().await)` the check has `late(&raw const log).past_deref().has_no_deref()`.
//! Each method is there twice. The inherent one is for a type with a `Deref`, and wins over that of
//! [`Otherwise`].

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::marker::PhantomData;
use std::ops::Deref;
use std::slice::SliceIndex;
use std::{borrow::Cow, cell, ffi, mem, path, pin::Pin, rc::Rc, sync};

use super::checks::{never, unchanged};
use super::last_call::{ByReference, ByValue, LastCall};

/// The type of a place that the machine names after an await, and the source before it.
pub struct Late<T: ?Sized>(pub(super) PhantomData<T>);

/// Begins the questions about a place.
pub fn late<T: ?Sized>(_place: *const T) -> Late<T> {
    never()
}

impl<T: ?Sized + Deref> Late<T> {
    /// What the place dereferences to.
    pub fn past_deref(self) -> Late<T::Target>
    where
        T: PureDeref,
    {
        never()
    }

    /// It has a `Deref`, and so is not `WithoutDeref`.
    pub fn derefs(self) -> Self {
        self
    }

    /// There are more `Deref`s in a row than the check has looked at.
    pub fn has_no_deref<TooDeep: PureDeref>(self) {}
}

impl<T: ?Sized> Late<T> {
    /// The machine indexes the place twice: before the await, to panic in time, and after it.
    pub fn has_pure_index<I>(self, _index: I)
    where
        T: PureIndex<I>,
    {
    }

    /// With the right side of a `+=`.
    pub fn and<V>(self, _value: V) -> Late<(*const T, V)> {
        never()
    }
}

impl<P: Number, V: Number> Late<(*const P, V)> {
    /// The operator is built in, so the value comes first. In a generic function it never is.
    pub fn order(self) -> LastCall<ByValue> {
        LastCall::UNKNOWN
    }

    /// In `stats.count += 1`, rustc too names the place last. So nothing is asked of `stats`.
    pub fn unless_numbers<T: ?Sized>(self, _: Late<T>) -> Late<()> {
        never()
    }
}

impl<T: Copy> Late<T> {
    /// rustc checks nothing that follows.
    pub fn unless_copy(self) -> ! {
        never()
    }
}

impl<T: ?Sized> Late<&T> {
    /// Keeps a reference that is indexed after an await from pointing elsewhere by then.
    pub fn unchanged_if_shared<P>(self, place: &P) -> Box<dyn Send + Sync + '_> {
        unchanged(place)
    }
}

impl<T: ?Sized> Late<&mut &T> {
    /// The same behind a `&mut`.
    pub fn unchanged_if_shared<P>(self, place: &P) -> Box<dyn Send + Sync + '_> {
        unchanged(place)
    }
}

impl<T: ?Sized> Late<&mut T> {
    /// rustc checks what follows.
    pub fn if_unique(self) {}

    /// Borrows a field once more, if it is a `&mut`.
    pub fn reborrow(self, field: &mut T) -> &mut T {
        field
    }
}

/// Has the methods for the types that the inherent ones are not for.
pub trait Otherwise: Sized {
    /// There is no `Deref` to go past.
    fn past_deref(self) -> Self {
        self
    }

    /// It has none.
    fn derefs(self) {}

    /// It is no `&mut`, so rustc checks nothing that follows.
    fn reborrow<T>(self, _field: T) -> ! {
        never()
    }

    /// Nor here.
    fn if_unique(self) -> ! {
        never()
    }

    /// It is no shared reference.
    fn unchanged_if_shared<P: ?Sized>(self, _place: &P) {}

    /// It is not `Copy`.
    fn unless_copy(self) {}

    /// Nor is there another.
    fn has_no_deref(self) {}

    /// The operator is a method, and the place comes first, as its receiver.
    fn order(self) -> LastCall<ByReference> {
        LastCall::UNKNOWN
    }

    /// So the question is about that place.
    fn unless_numbers<T: ?Sized>(self, place: Late<T>) -> Late<T> {
        place
    }
}

impl<T: ?Sized> Otherwise for Late<T> {}

/// A type whose operators are built in.
pub trait Number {}

macro_rules! numbers {
    ($($type:ty)*) => { $(impl Number for $type {})* };
}
numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool);

/// A type whose `Deref` only gives an address.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` would run the `Deref` of `{Self}` after the await: await into a `let` first, or dereference in one"
)]
pub trait PureDeref {}

macro_rules! pure {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> PureDeref for $type {}
    )*};
}
pure!(
    &T,
    &mut T,
    Box<T>,
    Rc<T>,
    sync::Arc<T>,
    mem::ManuallyDrop<T>
);
pure!(
    cell::Ref<'_, T>,
    cell::RefMut<'_, T>,
    sync::MutexGuard<'_, T>
);
pure!(sync::RwLockReadGuard<'_, T>, sync::RwLockWriteGuard<'_, T>);
impl PureDeref for Cow<'_, str> {}
impl<T: Clone> PureDeref for Cow<'_, [T]> {}
impl<P: PureDeref> PureDeref for Pin<P> {}
impl<T> PureDeref for Vec<T> {}
impl PureDeref for String {}
impl PureDeref for path::PathBuf {}
impl PureDeref for ffi::OsString {}

/// A type whose `Index` only gives an address, or panics.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` would run the `Index` of `{Self}` twice: await into a `let` first, or index in one"
)]
pub trait PureIndex<I> {}

impl<T, I: SliceIndex<[T]>> PureIndex<I> for [T] {}
impl<T, I: SliceIndex<[T]>, const N: usize> PureIndex<I> for [T; N] {}
impl<I: SliceIndex<str>> PureIndex<I> for str {}
impl<T> PureIndex<usize> for VecDeque<T> {}
impl<K, V, S, Q: ?Sized> PureIndex<&Q> for HashMap<K, V, S> {}
impl<K, V, Q: ?Sized> PureIndex<&Q> for BTreeMap<K, V> {}
