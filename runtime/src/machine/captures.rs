//! What a closure without `move` gets of a variable in the frame, where only a type can tell.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;
use std::panic::UnwindSafe;
use std::ptr::from_ref;

use super::moves::{Parts, Replay};
use super::slot::{Remains, Slot};

/// A variable, or a field of one, that a closure uses by value, as in `|| Bad(request.id)`.
///
/// The closure borrows it if it is `Copy`, and else takes it. So `captured` gives a reference or a
/// `Box`, and the closure captures either as it should through a `*`.
pub struct Used<'lent, T, Moved> {
    place: *mut T,
    moved: Moved,
    lent: PhantomData<&'lent T>,
}

impl<T, R: Remains<T>> Slot<T, R> {
    /// See `Used`.
    pub unsafe fn used<'any>(&self) -> Used<'any, T, impl FnOnce()> {
        // SAFETY: rustc accepted a move here, and `captured` reads the bytes that `take` leaves.
        let moved = || std::mem::forget(unsafe { self.take() });
        let (place, lent) = (self.pointer(), PhantomData);
        Used { place, moved, lent }
    }
}

impl<T, F: Replay<T>> Slot<T, Parts<F>> {
    /// The same for a field. If that lies behind a `&'a`, the closure's type keeps that lifetime.
    pub unsafe fn used_part<'lent, P>(
        &self,
        index: u32,
        part: impl FnOnce(*mut T) -> &'lent P,
    ) -> Used<'lent, P, impl FnOnce()> {
        let (place, lent) = (from_ref(part(self.pointer())).cast_mut(), PhantomData);
        let moved = move || _ = needs_drop::<P>().then(|| self.mark(index));
        Used { place, moved, lent }
    }
}

// These inherent methods win over those of `Captures`.
impl<'lent, T: Copy, Moved> Used<'lent, T, Moved> {
    /// Lends it.
    pub unsafe fn captured(self) -> &'lent T {
        // SAFETY: rustc checked the closure's borrow in the source.
        unsafe { &*self.place }
    }

    /// Lends a variable that is `mut`.
    pub unsafe fn captured_mut(self) -> &'lent mut T {
        // SAFETY: as in `captured`.
        unsafe { &mut *self.place }
    }
}

/// See `Used`.
pub trait Captures<Pointer>: Sized {
    /// It makes no difference that the closure is `move`.
    fn in_move(self) -> Self {
        self
    }

    /// Takes it.
    unsafe fn captured(self) -> Pointer;

    /// Takes a variable that is `mut`.
    unsafe fn captured_mut(self) -> Pointer {
        // SAFETY: it is the same move.
        unsafe { self.captured() }
    }
}

impl<'a, T: ?Sized, Moved> Used<'_, &'a mut T, Moved> {
    /// For a closure that the machine has made `move`. In the source, `|| show(text)` may only reborrow
    /// a `&mut`, and then be `Copy`. So it must own no `Box`.
    pub fn in_move(self) -> *mut &'a mut T {
        self.place
    }
}

impl<'any, 'a, T: ?Sized> Captures<&'any mut &'a mut T> for *mut &'a mut T {
    unsafe fn captured(self) -> &'any mut &'a mut T {
        // SAFETY: the closure in the check borrows the variable, and nothing reads that later.
        unsafe { &mut *self }
    }
}

impl<T, Moved: FnOnce()> Captures<Box<T>> for Used<'_, T, Moved> {
    unsafe fn captured(self) -> Box<T> {
        (self.moved)();
        // SAFETY: the slot has just noted that the value has left.
        Box::new(unsafe { self.place.read() })
    }
}

/// A variable on which a closure calls a method, as in `|protocol| connection.upgrade(protocol)`.
///
/// If such a call consumes its receiver, this has the value in a slot of its own. If not, it points
/// to the frame's.
pub struct Receiver<T, R: Remains<T>> {
    own: Slot<T, R>,
    /// `None` if it has the value.
    frame: Option<*const Slot<T, R>>,
}

// SAFETY: this holds if it has the value. If it points to the frame, the closure cannot leave the
// function, and rustc checked in the source which threads it goes to.
unsafe impl<T: Send, R: Remains<T>> Send for Receiver<T, R> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, R: Remains<T>> Sync for Receiver<T, R> {}
// Nothing points into the value before the closure is called.
impl<T, R: Remains<T>> Unpin for Receiver<T, R> {}
impl<T, R: Remains<T>> UnwindSafe for Receiver<T, R> {}

impl<T, R: Remains<T>> Slot<T, R> {
    /// See [`Receiver`].
    pub unsafe fn receiver(&self, is_taken: bool) -> Receiver<T, R> {
        let own = Slot::empty();
        if is_taken {
            // SAFETY: a call consumes the value, so the closure in the source moves it here.
            unsafe { own.put(self.take()) };
        }
        let frame = (!is_taken).then_some(&raw const *self);
        Receiver { own, frame }
    }
}

impl<T, R: Remains<T>> Receiver<T, R> {
    /// A closure that owns the value is called once, and drops the value when that call ends.
    pub unsafe fn until_return(&self) -> impl Sized {
        // SAFETY: a closure that has the value is called once, so no other call reaches its slot.
        self.frame.is_none().then(|| unsafe { self.own.scope() })
    }
}

impl<T, R: Remains<T>> Deref for Receiver<T, R> {
    type Target = Slot<T, R>;

    fn deref(&self) -> &Slot<T, R> {
        // SAFETY: the closure in the source borrows the variable, so the frame is still there.
        self.frame.map_or(&self.own, |slot| unsafe { &*slot })
    }
}

/// A type that a method can borrow mutably although its variable is not `mut`.
pub trait Unique {}
impl<T: ?Sized> Unique for &mut T {}
impl<T: Unique> Unique for Box<T> {}

// This inherent method wins over `Shares::lent`.
impl<T: Unique, R: Remains<T>> Slot<T, R> {
    /// For `|| log.clear()`, where `log` is a `&mut`.
    pub unsafe fn lent<'any>(&self) -> &'any mut T {
        // SAFETY: rustc checked the closure's borrow in the source.
        unsafe { &mut *self.pointer() }
    }
}

/// What a closure gets of any other variable that is not `mut`.
pub trait Shares<T> {
    /// A shared reference, beside which other borrows stay good.
    unsafe fn lent<'any>(&self) -> &'any T;
}

impl<T, R: Remains<T>> Shares<T> for Slot<T, R> {
    unsafe fn lent<'any>(&self) -> &'any T {
        // SAFETY: rustc checked the closure's borrow in the source.
        unsafe { &*self.pointer() }
    }
}
