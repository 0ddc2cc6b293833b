//! Moves that only the types can decide, and so are left to rustc.
//!
//! The macro cannot tell whether `request.send()` consumes `request`, or whether
//! `message.body` moves the field. What is here works out right in either case.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, needs_drop, transmute_copy};
use std::pin::pin;
use std::task::{Context, Waker};

use super::opaque::Keeper;
use super::slot::{Remains, Slot};

/// A last method call, which has already moved its receiver if it is going to.
///
/// `Call` is a closure whose only capture is a `Box<T>`. By the capture rules it holds the box
/// if the method takes `self`, and a reference to the contents if not: one pointer to `T`
/// either way, and only the first needs dropping. The macro writes a function that would make
/// that closure, for its type alone; the closure itself is made here, from the pointer.
pub struct LastUse<Call, Arguments>(Call, PhantomData<fn(Arguments)>);

impl<Call, Arguments> LastUse<Call, Arguments> {
    unsafe fn new<T>(place: *mut T, moved: impl FnOnce()) -> Self {
        const { assert!(size_of::<Call>() == size_of::<*mut T>()) }
        // SAFETY: `Call` is one pointer to `T`, and it owns it exactly if it needs dropping.
        unsafe {
            let pointer = if needs_drop::<Call>() {
                moved();
                Box::into_raw(Box::new(place.read_unaligned()))
            } else if place.is_aligned() {
                place
            } else {
                // A field of a packed struct cannot be borrowed, so the method takes a copy.
                Box::into_raw(Box::new(place.read_unaligned()))
            };
            LastUse(transmute_copy(&pointer), PhantomData)
        }
    }

    /// Calls the method.
    #[inline]
    pub fn call<Frame, R>(self, frame: Frame, arguments: Arguments) -> R
    where
        Call: FnOnce(Frame, Arguments) -> R,
    {
        (self.0)(frame, arguments)
    }
}

impl<T, R: Remains<T>> Slot<T, R> {
    /// Starts a method call that may borrow the variable or consume it.
    #[inline]
    pub unsafe fn last_use<Frame, Call: FnOnce(Frame, Arguments) -> Output, Arguments, Output>(
        &self,
        _frame: Frame,
        _never_called: impl FnOnce(Box<T>) -> Call,
    ) -> LastUse<Call, Arguments> {
        // SAFETY: the caller's promise.
        unsafe { LastUse::new(self.in_place(), || std::mem::forget(self.take())) }
    }
}

/// Which parts of a variable have been moved out, and how to drop the others.
///
/// The macro never sees the names of those others. So `replay` makes the same moves once more
/// and forgets what they give, and rustc drops what is left.
pub struct Parts<T> {
    moved: Cell<Moved>,
    replay: Cell<fn(T, Moved)>,
    /// A macro that was given the variable, and has whatever it did not consume.
    pub(crate) keeper: Cell<Option<Keeper>>,
}

/// A set of moves, by the numbers that the macro gave them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Moved(u64);

impl Moved {
    /// Whether move number `index` took something that has a destructor.
    pub fn has(self, index: u32) -> bool {
        self.0 & (1 << index) != 0
    }
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Parts {
            moved: Cell::default(),
            replay: Cell::new(|_, _| {}),
            keeper: Cell::new(None),
        }
    }
}

impl<T> Remains<T> for Parts<T> {
    unsafe fn drop_remains(&self, value: Option<*mut T>) {
        drop(self.keeper.take());
        let moved = self.moved.take();
        // SAFETY: the replay forgets every part that has another owner.
        unsafe {
            match value {
                Some(value) if moved == Moved::default() => value.drop_in_place(),
                Some(value) => self.replay.get()(value.read(), moved),
                None => {}
            }
        }
    }

    fn is_whole(&self) -> bool {
        self.moved.get() == Moved::default()
    }

    fn reset(&self) {
        self.moved.take();
    }
}

impl<T> Slot<T, Parts<T>> {
    /// Says how to drop the variable once the move that follows has been made.
    pub unsafe fn replaying(&self, replay: fn(T, Moved)) -> &Self {
        self.remains.replay.set(replay);
        self
    }

    /// Notes that `parts` have left the variable, by move number `index`.
    pub unsafe fn moved<P>(&self, index: u32, parts: P) -> P {
        if needs_drop::<P>() {
            self.mark(index);
        }
        parts
    }

    fn mark(&self, index: u32) {
        let Moved(moved) = self.remains.moved.get();
        self.remains.moved.set(Moved(moved | 1 << index));
    }

    /// Moves or copies one field.
    pub unsafe fn take_part<P>(&self, index: u32, part: impl FnOnce(*mut T) -> *const P) -> P {
        // SAFETY: the caller's promise.
        unsafe { self.moved(index, part(self.in_place()).read_unaligned()) }
    }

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
        // SAFETY: the caller's promise.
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
        // SAFETY: the caller's promise.
        unsafe {
            match needs_drop::<Whole>() {
                true => LastUseOfField::Consumes(self.last_use_of_part(index, part, (), field)),
                false => LastUseOfField::Borrows(LastUse::new(self.in_place(), || {})),
            }
        }
    }

    /// Assigns a field, from which the moves `indices` may have taken something.
    pub unsafe fn refill<P>(
        &self,
        indices: &[u32],
        part: impl FnOnce(*mut T) -> *mut P,
        value: P,
        replay: impl FnOnce(P, Moved),
    ) {
        let moved = self.remains.moved.get();
        let rest = indices.iter().fold(moved.0, |rest, i| rest & !(1 << i));
        self.remains.moved.set(Moved(rest));
        // SAFETY: the caller's promise.
        unsafe {
            match part(self.in_place()) {
                place if rest == moved.0 && place.is_aligned() => *place = value,
                place => {
                    let old = place.read_unaligned();
                    place.write_unaligned(value);
                    replay(old, moved);
                }
            }
        }
    }

    /// A copy of the variable for a `move` closure to take fields from, inside [`leaking`].
    pub unsafe fn duplicate(&self, index: u32) -> T {
        self.mark(index);
        // SAFETY: the caller's promise.
        unsafe { self.in_place().read() }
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

/// Runs `block` until it gives a value, and never drops its local variables.
///
/// Only a suspended `async` block can be left without dropping them.
pub unsafe fn leaking<T, Block: Future>(block: impl FnOnce(Give<T>) -> Block) -> T {
    let mut given = None;
    let block = pin!(ManuallyDrop::new(block(Give(&raw mut given))));
    // SAFETY: the block holds nothing that must be dropped before its memory is reused.
    let block = unsafe { block.map_unchecked_mut(|block| &mut **block) };
    let _ = block.poll(&mut Context::from_waker(Waker::noop()));
    given.expect("the block gives its value at once")
}

/// The way out of [`leaking`].
pub struct Give<T>(*mut Option<T>);

impl<T> Give<T> {
    /// Hands over the value, and never goes on.
    pub unsafe fn give(self, value: T) -> std::future::Pending<()> {
        // SAFETY: `leaking` is still polling the block that was handed this.
        unsafe { *self.0 = Some(value) };
        std::future::pending()
    }
}

/// Forgets a field in a replay. Naming its type first makes a `&mut` reborrow and not move.
pub fn forget_part<P>(_type: *const P) -> fn(P) {
    std::mem::forget
}

/// Takes a binding out of a match guard, where rustc has not moved it yet.
pub unsafe fn bound<T>(binding: &T) -> T {
    // SAFETY: the guard never returns to its arm, so this is the only move.
    unsafe { std::ptr::read(binding) }
}

/// A binding as a match guard sees it while it awaits: borrowed, and not yet moved.
pub enum Seen<T> {
    /// The binding is a part of the matched value.
    Part(*const T),
    /// The binding is a reference, which the match itself may have made.
    Reference(ManuallyDrop<T>),
}

/// Makes a [`Seen`]. Its inherent methods win over [`SeePart`] for references.
pub struct See<'guard, T>(pub &'guard T);

impl<'a, T: ?Sized> See<'_, &'a T> {
    /// Copies the reference.
    pub unsafe fn seen(self) -> Seen<&'a T> {
        Seen::Reference(ManuallyDrop::new(self.0))
    }
}

impl<'a, T: ?Sized> See<'_, &'a mut T> {
    /// Copies the reference, which the guard can only read through.
    pub unsafe fn seen(self) -> Seen<&'a mut T> {
        // SAFETY: the original is not used after the guard has started.
        Seen::Reference(ManuallyDrop::new(unsafe { bound(self.0) }))
    }
}

/// See [`See`].
pub trait SeePart<T> {
    /// Points at the part.
    unsafe fn seen(self) -> Seen<T>;
}

impl<T> SeePart<T> for See<'_, T> {
    unsafe fn seen(self) -> Seen<T> {
        Seen::Part(self.0)
    }
}

impl<T> Slot<Seen<T>> {
    /// Where the guard finds its binding.
    pub unsafe fn binding(&self) -> *const T {
        // SAFETY: the caller's promise.
        match unsafe { &*self.in_place() } {
            Seen::Part(part) => *part,
            Seen::Reference(reference) => &raw const **reference,
        }
    }
}

/// A reference that can forget where it was reborrowed from.
pub trait Detached<'any> {
    /// The same reference, with any lifetime.
    type Reference;

    /// The caller keeps what it points to in place, for as long as it is used.
    unsafe fn detached(self) -> Self::Reference;
}

impl<'any, T: ?Sized + 'any> Detached<'any> for &mut T {
    type Reference = &'any mut T;

    unsafe fn detached(self) -> &'any mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *std::ptr::from_mut(self) }
    }
}

impl<'any, T: ?Sized + 'any> Detached<'any> for &T {
    type Reference = &'any T;

    unsafe fn detached(self) -> &'any T {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::from_ref(self) }
    }
}
