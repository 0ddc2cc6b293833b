//! What a closure without `move` gets of a variable in the frame, where only a type can tell.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;

use super::checks::never;
use super::last_call::Boxed;
use super::moves::Parts;
use super::slot::{Remains, Slot};

/// A variable, or a field of one, that a closure uses by value, as in `|| Bad(request.id)`.
///
/// The closure borrows it if it is `Copy`, and else takes it. So `captured` gives a reference or a
/// `Box`, and the closure captures either as it should through a `*`.
pub struct Used<T, Moved> {
    place: *mut T,
    moved: Moved,
}

impl<T, R: Remains<T>> Slot<T, R> {
    /// See [`Used`].
    pub unsafe fn used(&self) -> Used<T, impl FnOnce()> {
        // SAFETY: rustc accepted a move here, and `captured` reads the bytes that `take` leaves.
        let moved = || std::mem::forget(unsafe { self.take() });
        let place = self.pointer();
        Used { place, moved }
    }
}

impl<T> Slot<T, Parts<T>> {
    /// The same for a field.
    pub unsafe fn used_part<P, const BOXED: bool>(
        &self,
        index: u32,
        _boxed: Boxed<BOXED>,
        part: impl FnOnce(*mut T) -> *const P,
    ) -> Used<P, impl FnOnce()> {
        const {
            assert!(
                !(BOXED && needs_drop::<P>()),
                "`#[suspend]` cannot let a closure take a field of a `Box`: give its `let` a type"
            );
        }
        let place = part(self.pointer()).cast_mut();
        let moved = move || _ = needs_drop::<P>().then(|| self.mark(index));
        Used { place, moved }
    }
}

// These inherent methods win over those of `Captures`.
impl<T: Copy, Moved> Used<T, Moved> {
    /// Lends it.
    pub unsafe fn captured<'any>(self) -> &'any T {
        // SAFETY: rustc checked the closure's borrow in the source.
        unsafe { &*self.place }
    }

    /// Lends a variable that is `mut`.
    pub unsafe fn captured_mut<'any>(self) -> &'any mut T {
        // SAFETY: as in `captured`.
        unsafe { &mut *self.place }
    }
}

/// See [`Used`].
pub trait Captures<T>: Sized {
    /// Takes it.
    unsafe fn captured(self) -> Box<T>;

    /// Takes a variable that is `mut`.
    unsafe fn captured_mut(self) -> Box<T> {
        // SAFETY: it is the same move.
        unsafe { self.captured() }
    }
}

impl<T, Moved: FnOnce()> Captures<T> for Used<T, Moved> {
    unsafe fn captured(self) -> Box<T> {
        (self.moved)();
        // SAFETY: the slot has just noted that the value has left.
        Box::new(unsafe { self.place.read() })
    }
}

/// A variable on which a closure calls a method, as in `|protocol| connection.upgrade(protocol)`.
///
/// `Calls` are the closures that `lend_or_give` makes for those calls. If one of them consumes its
/// receiver, this has the value in a slot of its own. If not, it points to the frame's.
pub struct Receiver<T, R: Remains<T>, Calls> {
    own: Slot<T, R>,
    frame: *const Slot<T, R>,
    calls: PhantomData<fn() -> Calls>,
}

// SAFETY: rustc checked in the source which threads the closure goes to.
unsafe impl<T, R: Remains<T>, Calls> Send for Receiver<T, R, Calls> {}
// SAFETY: as for `Send`.
unsafe impl<T, R: Remains<T>, Calls> Sync for Receiver<T, R, Calls> {}
// Nothing points into the value before the closure is called.
impl<T, R: Remains<T>, Calls> Unpin for Receiver<T, R, Calls> {}
impl<T, R: Remains<T>, Calls> std::panic::UnwindSafe for Receiver<T, R, Calls> {}

impl<T, R: Remains<T>> Slot<T, R> {
    /// See [`Receiver`].
    pub unsafe fn receiver<Calls>(&self) -> Receiver<T, R, Calls> {
        let own = Slot::empty();
        if needs_drop::<Calls>() {
            // SAFETY: a call consumes the value, so the closure in the source moves it here.
            unsafe { own.put(self.take()) };
        }
        let (frame, calls) = (self, PhantomData);
        Receiver { own, frame, calls }
    }
}

impl<T, R: Remains<T>, Calls> Receiver<T, R, Calls> {
    /// Only for its type: says what the calls are, in code that cannot be reached.
    pub fn calls<'any>(&self, _unreached: ()) -> &'any mut Calls {
        never()
    }

    /// A closure that owns the value is called once, and drops the value when that call ends.
    pub unsafe fn until_return(&self) -> impl Sized {
        // SAFETY: the closure's own slot is empty unless the closure is one that is called once.
        unsafe { self.own.scope() }
    }
}

impl<T, R: Remains<T>, Calls> Deref for Receiver<T, R, Calls> {
    type Target = Slot<T, R>;

    fn deref(&self) -> &Slot<T, R> {
        match needs_drop::<Calls>() {
            true => &self.own,
            // SAFETY: the closure in the source borrows the variable, so the frame is still there.
            false => unsafe { &*self.frame },
        }
    }
}
