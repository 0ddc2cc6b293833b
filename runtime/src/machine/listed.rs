//! Asks rustc what the type of a slot can do, for the table of a machine.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::convert::Infallible;
use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::{Deref, Range, RangeInclusive};
use std::sync::Mutex;

use super::captures::Unique;
use super::checks::Type;
use super::slot::{Remains, Slot};
use super::sugar::Never;
use crate::frames::plain::{Copies, Plain};
use crate::frames::table::Readers;

/// A slot with its type hidden. A flag is false unless it is known where the function is written.
pub struct Listed<'slot> {
    pub(super) address: *const (),

    pub(super) readers: Readers,
    pub(super) type_name: fn() -> &'static str,
    pub(super) size: usize,
    pub(super) needs_drop: bool,
    /// See [`Data`].
    pub(super) is_data: bool,
    pub(super) is_sync: bool,
    /// See [`Unique`].
    pub(super) is_unique: bool,
    slot: PhantomData<&'slot ()>,
}

/// Asks rustc what a slot's type can do. Each of these has a `listed` if the type meets its bound,
/// and dereferences to the next, so the call finds the first that fits.
#[repr(transparent)]
pub struct Peek<T, R: Remains<T>, const CHOICE: u8>(Slot<T, R>);

impl<T, R: Remains<T>> Deref for Slot<T, R> {
    type Target = Peek<T, R, 0>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        peek(self)
    }
}

#[inline]
fn peek<T, R: Remains<T>, const CHOICE: u8>(slot: &Slot<T, R>) -> &Peek<T, R, CHOICE> {
    // SAFETY: a `Peek` is a slot and nothing else.
    unsafe { &*std::ptr::from_ref(slot).cast() }
}

macro_rules! choices {
    ($($choice:literal => $next:literal: if [$($bound:tt)*] { $($($field:ident).+: $value:expr),* })*) => {$(
        impl<T: $($bound)*, R: Remains<T>> Peek<T, R, $choice> {
            /// The slot for the table.
            #[inline]
            pub fn listed(&self) -> Listed<'_> {
                let mut listed = listed(&self.0);
                $(listed.$($field).+ = $value;)*
                listed
            }
        }

        impl<T, R: Remains<T>> Deref for Peek<T, R, $choice> {
            type Target = Peek<T, R, $next>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                peek(&self.0)
            }
        }
    )*};
}

choices! {
    0 => 1: if [Plain + Data] {
        is_data: true,
        readers.debug: Some(debug::<T, R>),
        readers.plain: Some(copy::<T, R>)
    }
    1 => 2: if [Plain] {
        is_sync: T::IS_SYNC,
        is_unique: T::IS_UNIQUE,
        readers.debug: Some(debug::<T, R>),
        readers.plain: Some(copy::<T, R>)
    }
    2 => 3: if [Data + Debug] { is_data: true, readers.debug: Some(debug_alone::<T, R>) }
    3 => 4: if [Unique + Debug + Sync] { is_unique: true, is_sync: true, readers.debug: Some(debug::<T, R>) }
    4 => 5: if [Unique + Debug] { is_unique: true, readers.debug: Some(debug::<T, R>) }
    5 => 6: if [Unique] { is_unique: true }
    6 => 7: if [Debug + Sync] { is_sync: true, readers.debug: Some(debug::<T, R>) }
    7 => 8: if [Debug] { readers.debug: Some(debug::<T, R>) }
}

/// The same questions for the check. Where a row shows a value, the answer must be `()`.
macro_rules! gates {
    ($($method:ident at $choice:literal if [$($bound:tt)*]: $gate:ty;)*) => {$(
        impl<T: $($bound)*, R: Remains<T>> Peek<T, R, $choice> {
            /// Its `pass()` is a dead end, unless the row's condition may hold.
            pub fn $method(&self) -> Type<$gate> {
                Type::UNKNOWN
            }
        }
    )*};
}

gates! {
    if_plain at 0 if [Data]: ();
    if_plain at 1 if []: Infallible;
    if_shared at 0 if [Unique]: Infallible;
    if_shared at 1 if [Debug + Sync]: ();
    if_shared at 2 if [Debug + Copy]: Infallible;
    if_shared at 3 if [Debug]: ();
    if_shared at 4 if []: Infallible;
}

impl<T, R: Remains<T>> Peek<T, R, 8> {
    /// The slot for the table, with no way to print it.
    #[inline]
    pub fn listed(&self) -> Listed<'_> {
        listed(&self.0)
    }
}

#[inline]
fn listed<T, R: Remains<T>>(slot: &Slot<T, R>) -> Listed<'_> {
    Listed {
        address: std::ptr::from_ref(slot).cast(),
        readers: Readers {
            state: |address| {
                // SAFETY: the address is that of such a slot.
                let slot = unsafe { &*address.cast::<Slot<T, R>>() };
                (slot.is_full(), slot.remains.is_whole())
            },
            debug: None,
            plain: None,
        },
        type_name: std::any::type_name::<T>,
        size: size_of::<T>(),
        needs_drop: needs_drop::<T>(),
        is_data: false,
        is_sync: false,
        is_unique: false,
        slot: PhantomData,
    }
}

// Each of these needs a pointer to a `Slot<T, R>` whose value may be shared now.

unsafe fn copy<T: Plain, R: Remains<T>>(slot: *const (), copies: &mut Copies) {
    // SAFETY: the value is there, and may be shared.
    unsafe { &*(*slot.cast::<Slot<T, R>>()).in_place() }.copy_to(copies);
}

unsafe fn debug<T: Debug, R: Remains<T>>(slot: *const (), f: &mut fmt::Formatter) -> fmt::Result {
    // SAFETY: the value is there, and may be shared.
    unsafe { &*(*slot.cast::<Slot<T, R>>()).in_place() }.fmt(f)
}

/// Printing a `RefCell` writes to it, and two threads may be looking. No `Debug` of a user's runs here.
unsafe fn debug_alone<T: Debug, R: Remains<T>>(
    slot: *const (),
    f: &mut fmt::Formatter,
) -> fmt::Result {
    static PRINTING: Mutex<()> = Mutex::new(());
    let _alone = PRINTING.lock();
    // SAFETY: this function asks the same of its caller.
    unsafe { debug::<T, R>(slot, f) }
}

/// A type that borrows nothing, and minds no thread.
pub trait Data {}

macro_rules! data {
    ($([$($parameter:ident),*] $type:ty),*) => { $(impl<$($parameter: Data),*> Data for $type {})* };
    ($($type:ty),*) => { $(impl Data for $type {})* };
}
data!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char
);
data!(
    (),
    Never,
    String,
    std::time::Duration,
    std::time::Instant,
    std::path::PathBuf
);
data!([T] Vec<T>, [T] VecDeque<T>, [T] Option<T>, [T] HashSet<T>, [T] BTreeSet<T>);
data!([T] Range<T>, [T] RangeInclusive<T>, [K, V] HashMap<K, V>, [K, V] BTreeMap<K, V>);
data!([T, E] Result<T, E>, [A] (A,), [A, B] (A, B), [A, B, C] (A, B, C));
impl<T: Data, const N: usize> Data for [T; N] {}
impl<T: Data + ?Sized> Data for Box<T> {}
data!([T] [T], [] str, [] std::path::Path, [A, B, C, D] (A, B, C, D));
data!([T] Cell<T>, [T] RefCell<T>);
