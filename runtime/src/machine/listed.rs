//! Asks rustc what the type of a slot can do, for the table of a machine.

use std::convert::Infallible;
use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::sync::Mutex;

use super::captures::Unique;
use super::checks::Type;
use super::data::Data;
use super::slot::{Remains, Slot};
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

/// Asks rustc what a slot's type can do, as `(&&&&&&&&&frame.name).listed()`.
///
/// rustc takes off one `&` after another, and stops at the first `impl` whose bound the type meets.
pub trait Listing<'slot> {
    /// The slot for the table.
    fn listed(self) -> Listed<'slot>;
}

macro_rules! choices {
    ($([$($references:tt)*] if [$($bound:tt)*] { $($($field:ident).+: $value:expr),* })*) => {$(
        impl<'slot, T: $($bound)*, R: Remains<T>> Listing<'slot> for $($references)* &'slot Slot<T, R> {
            #[inline]
            fn listed(self) -> Listed<'slot> {
                #[allow(unused_mut, reason = "the last choice adds nothing")]
                let mut listed = listed::<T, R>(self);
                $(listed.$($field).+ = $value;)*
                listed
            }
        }
    )*};
}

choices! {
    [&&&&&&&&] if [Plain + Data] {
        is_data: true,
        readers.debug: Some(debug::<T, R>),
        readers.plain: Some(copy::<T, R>)
    }
    [&&&&&&&] if [Plain] {
        is_sync: T::IS_SYNC,
        is_unique: T::IS_UNIQUE,
        readers.debug: Some(debug::<T, R>),
        readers.plain: Some(copy::<T, R>)
    }
    [&&&&&&] if [Data + Debug] { is_data: true, readers.debug: Some(debug_alone::<T, R>) }
    [&&&&&] if [Unique + Debug + Sync] {
        is_unique: true,
        is_sync: true,
        readers.debug: Some(debug::<T, R>)
    }
    [&&&&] if [Unique + Debug] { is_unique: true, readers.debug: Some(debug::<T, R>) }
    [&&&] if [Unique] { is_unique: true }
    [&&] if [Debug + Sync] { is_sync: true, readers.debug: Some(debug::<T, R>) }
    [&] if [Debug] { readers.debug: Some(debug::<T, R>) }
    [] if [] {}
}

/// The same questions for the check. Where a row shows a value, each `if_` must give `()`.
macro_rules! questions {
    ($($name:ident::$method:ident { $([$($references:tt)*] if [$($bound:tt)*]: $answer:ty;)* })*) => {$(
        /// A question about a slot, which is asked as [`Listing`] is.
        pub trait $name<Answer>: Sized {
            /// The answer, as a type.
            fn $method(self) -> Type<Answer> {
                Type::UNKNOWN
            }
        }
        $(impl<T: $($bound)*, R: Remains<T>> $name<$answer> for $($references)* &Slot<T, R> {})*
    )*};
}

questions! {
    IfPlain::if_plain {
        [&] if [Data]: ();
        [] if []: Infallible;
    }
    IfShared::if_shared {
        [&&&&] if [Unique]: Infallible;
        [&&&] if [Debug + Sync]: ();
        [&&] if [Debug + Copy]: Infallible;
        [&] if [Debug]: ();
        [] if []: Infallible;
    }
    Printer::printer {
        [&] if [Debug]: ByDebug;
        [] if []: ByType;
    }
}

// rustc chooses a method without regard to lifetimes. So `impl Debug for dyn Shape` seems to fit a
// `&'a (dyn Shape + 'a)`, which then does not compile. It does not fit `dyn Unpin + Shape`, as the
// `Debug` of `trait Shape: Debug` does.
impl<Object: Debug + ?Sized> Type<&Object> {
    /// The slot of a variable with a `dyn` in its type. This wins over that of `Fallback`.
    #[inline]
    pub fn if_printable<S>(self, slot: &S) -> &S {
        slot
    }
}

/// The table prints a value with `Debug`.
///
/// A frame's lifetimes come from raw pointers, so there an `impl Debug for Name<'static>` fits any
/// `Name`. The check asks again, of the variable itself.
pub struct ByDebug;

/// It shows only the type.
pub struct ByType;

impl Type<ByDebug> {
    /// In the check, the borrow of a value that inspection shows.
    pub fn shows(self, _: &impl Debug) {}
}

impl Type<ByType> {
    /// The same for one that it does not print.
    pub fn shows<T>(self, _: &T) {}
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

/// Printing a `RefCell` writes to it, and two threads may be looking. No `Debug` of a user's runs
/// here.
unsafe fn debug_alone<T: Debug, R: Remains<T>>(
    slot: *const (),
    f: &mut fmt::Formatter,
) -> fmt::Result {
    static PRINTING: Mutex<()> = Mutex::new(());
    let _alone = PRINTING.lock();
    // SAFETY: this function asks the same of its caller.
    unsafe { debug::<T, R>(slot, f) }
}
