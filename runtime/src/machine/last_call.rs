//! A last method call, which may consume its receiver or only borrow it.
//!
//! The macro cannot tell which `request.send()` does. So it writes the call in a closure, with the
//! receiver in a `Box`: `|| (*request).send()`. By Rust's rules that closure captures the box if
//! the method takes `self`, and else a reference to what is in the box. Either is one pointer, and
//! only the first needs dropping. So the closure's type has the answer.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::marker::PhantomData;
use std::mem::{MaybeUninit, forget, needs_drop, transmute_copy};

use super::moves::Parts;
use super::slot::{Remains, Slot};

impl<T, R: Remains<T>> Slot<T, R> {
    /// The closure that `_never_called` would make, for the value in this slot.
    #[inline]
    pub unsafe fn lend_or_give<Call: FnOnce(Arguments) -> Output, Arguments, Output>(
        &self,
        _never_called: impl FnOnce(Box<T>) -> Call,
    ) -> Call {
        // SAFETY: rustc accepted the call here, so the value is whole.
        unsafe { closure_over(self.pointer(), || forget(self.take())) }
    }

    /// The same for a call with a closure among its arguments, which reaches into the `_frame`.
    #[inline]
    pub unsafe fn last_use<Frame, Call: FnOnce(Frame, Arguments) -> Output, Arguments, Output>(
        &self,
        _frame: Frame,
        _never_called: impl FnOnce(Box<T>) -> Call,
    ) -> LastUse<Call, Arguments> {
        // SAFETY: as in `lend_or_give`.
        unsafe { LastUse::new(self.pointer(), || forget(self.take())) }
    }
}

/// Makes the closure from the one pointer that it captures, and says if the value has `moved`.
///
/// # Safety
/// `Call` captures a `Box<T>` or a reference into one, and nothing else. A reference is aligned.
#[inline]
unsafe fn closure_over<Call, T>(place: *mut T, moved: impl FnOnce()) -> Call {
    const { assert!(size_of::<Call>() == size_of::<*mut T>()) }
    // SAFETY: `Call` is one pointer to `T`, and it owns it exactly if it needs dropping.
    unsafe {
        let pointer = if needs_drop::<Call>() {
            moved();
            Box::into_raw(Box::new(place.read_unaligned()))
        } else {
            place
        };
        transmute_copy(&pointer)
    }
}

/// A last method call, which has already moved its receiver if it is going to.
pub struct LastUse<Call, Arguments> {
    call: Call,
    /// A field of a packed struct cannot be borrowed, so the method takes a copy, made here.
    _copy: Option<Box<dyn Bytes>>,
    arguments: PhantomData<fn(Arguments)>,
}

trait Bytes {}
impl<T> Bytes for MaybeUninit<T> {}

impl<Call, Arguments> LastUse<Call, Arguments> {
    unsafe fn new<T>(mut place: *mut T, moved: impl FnOnce()) -> Self {
        let mut copy: Option<Box<dyn Bytes + '_>> = None;
        // SAFETY: the copy outlives the call, and never drops a `T`, so `T`'s lifetimes do not matter.
        unsafe {
            if !place.is_aligned() && !needs_drop::<Call>() {
                let aligned = Box::into_raw(Box::new(MaybeUninit::new(place.read_unaligned())));
                place = aligned.cast();
                copy = Some(Box::from_raw(aligned));
            }
            LastUse {
                call: closure_over(place, moved),
                _copy: std::mem::transmute::<Option<Box<dyn Bytes + '_>>, Option<Box<dyn Bytes>>>(
                    copy,
                ),
                arguments: PhantomData,
            }
        }
    }

    /// Calls the method.
    #[inline]
    pub fn call<Frame, R>(self, frame: Frame, arguments: Arguments) -> R
    where
        Call: FnOnce(Frame, Arguments) -> R,
    {
        (self.call)(frame, arguments)
    }
}

// SAFETY: the copy is of a value that the closure would borrow, and is not reached in any other way.
unsafe impl<Call: Send, Arguments> Send for LastUse<Call, Arguments> {}

impl<T> Slot<T, Parts<T>> {
    /// [`Slot::last_use`] of one field.
    pub unsafe fn last_use_of_part<P, Frame, Call, Arguments, Output>(
        &self,
        index: u32,
        part: impl FnOnce(*mut T) -> *const P,
        _frame: Frame,
        _never_called: impl FnOnce(Box<P>) -> Call,
    ) -> LastUse<Call, Arguments>
    where
        Call: FnOnce(Frame, Arguments) -> Output,
    {
        // SAFETY: rustc accepted the call here, and the flag says if the field has left.
        unsafe { LastUse::new(part(self.in_place()).cast_mut(), || self.mark(index)) }
    }

    /// The same where the field may lie behind a `Deref`. Then only the call on the `whole`
    /// variable finds it as the source does, and the call on the `field` serves to consume it.
    pub unsafe fn last_use_of_field<P, Whole, Field, Arguments, Output, const BOXED: bool>(
        &self,
        index: u32,
        _boxed: Boxed<BOXED>,
        part: impl FnOnce(*mut T) -> *const P,
        _whole: impl FnOnce(Box<T>) -> Whole,
        field: impl FnOnce(Box<P>) -> Field,
    ) -> LastUseOfField<Whole, Field, Arguments>
    where
        Whole: FnOnce((), Arguments) -> Output,
        Field: FnOnce((), Arguments) -> Output,
    {
        const {
            assert!(
                !(BOXED && needs_drop::<Whole>()),
                "`#[suspend]` cannot let this method consume a field of a `Box`: write `{{ boxed.field }}.method()`"
            );
        }
        // SAFETY: rustc accepted the call here, and the flag says if the field has left.
        unsafe {
            match needs_drop::<Whole>() {
                true => LastUseOfField::Consumes(self.last_use_of_part(index, part, (), field)),
                false => LastUseOfField::Borrows(LastUse::new(self.in_place(), || {})),
            }
        }
    }
}

/// A last method call on a field.
pub enum LastUseOfField<Whole, Field, Arguments> {
    /// The method borrows the field.
    Borrows(LastUse<Whole, Arguments>),
    /// It has moved the field already.
    Consumes(LastUse<Field, Arguments>),
}

impl<Whole, Field, Arguments> LastUseOfField<Whole, Field, Arguments> {
    /// Calls the method.
    #[inline]
    pub fn call<R>(self, frame: (), arguments: Arguments) -> R
    where
        Whole: FnOnce((), Arguments) -> R,
        Field: FnOnce((), Arguments) -> R,
    {
        match self {
            Self::Borrows(call) => call.call(frame, arguments),
            Self::Consumes(call) => call.call(frame, arguments),
        }
    }
}

/// Has rustc check that an argument of a last call does not point into the stack of one arm.
///
/// The call's closure hides that its result may borrow the argument. But a `Lasting` is made
/// outside the machine, so no lifetime in `T` can end inside it.
pub struct Lasting<T>(PhantomData<fn(T) -> T>);

impl<T> Lasting<T> {
    /// One for each argument.
    pub const NEW: Self = Lasting(PhantomData);

    /// Gives the argument back.
    #[inline]
    pub fn check(&self, argument: T) -> T {
        argument
    }
}

/// Whether a variable is a `Box`, of which a `move` closure in a replay would take all.
pub struct Boxed<const IS_BOX: bool>;

// This inherent method wins over `Unboxed::boxed`.
impl<T: ?Sized> Slot<Box<T>, Parts<Box<T>>> {
    /// It is.
    pub fn boxed(&self) -> Boxed<true> {
        Boxed
    }
}

/// See [`Boxed`].
pub trait Unboxed {
    /// It is not.
    fn boxed(&self) -> Boxed<false> {
        Boxed
    }
}

impl<T> Unboxed for Slot<T, Parts<T>> {}
