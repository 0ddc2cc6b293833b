//! The bindings of a `match` arm while its guard runs, as in `Some(name) if is_free(name).await`.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::moves::bound;
use super::slot::Slot;

/// A binding as a match guard sees it while it awaits: borrowed, and not yet moved.
pub enum Seen<'part, T> {
    /// The binding is a part of the matched value.
    Part(&'part T),
    /// The binding is a reference, which the match itself may have made.
    Reference(ManuallyDrop<T>),
}

/// Makes a `Seen`. Its inherent method wins over [`SeePart`] for references.
pub struct See<'guard, T>(pub &'guard T);

/// A `&T` or a `&mut T`.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took this `{Self}` for a reference: give `by_ref` another name"
)]
pub trait Reference {}
impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

/// In the check, gives back the result of a `by_ref`.
pub fn reference<T: Reference>(value: T) -> T {
    value
}

impl<T: Reference> See<'_, T> {
    /// Copies the reference, which the guard can only read through.
    pub unsafe fn seen<'any>(self) -> Seen<'any, T> {
        // SAFETY: a `&T` is `Copy`, and the original `&mut T` is not used after the guard has started.
        Seen::Reference(ManuallyDrop::new(unsafe { bound(self.0) }))
    }
}

/// See [`See`].
pub trait SeePart<'part, T> {
    /// Points at the part.
    unsafe fn seen(self) -> Seen<'part, T>;
}

impl<'part, T> SeePart<'part, T> for See<'part, T> {
    unsafe fn seen(self) -> Seen<'part, T> {
        Seen::Part(self.0)
    }
}

// In the check, `*view` is the binding. A borrow of that keeps the matched value borrowed too.
impl<T> Deref for Seen<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Seen::Part(part) => part,
            Seen::Reference(reference) => reference,
        }
    }
}

impl<T> Slot<Seen<'_, T>> {
    /// Where the guard finds its binding.
    pub unsafe fn binding(&self) -> *const T {
        // SAFETY: the guard filled the slot before it began to wait.
        unsafe { &*self.in_place() }.deref()
    }
}
