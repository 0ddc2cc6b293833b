//! What a closure without `move` gets of a variable in the frame, where only a type can tell.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;
use std::panic::UnwindSafe;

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
    /// See `Used`.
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

/// See `Used`.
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
///
/// It may go to the threads that a `Like` may go to.
pub struct Receiver<T, R: Remains<T>, Calls, Like> {
    own: Slot<T, R>,
    frame: *const Slot<T, R>,
    calls: PhantomData<fn() -> (Calls, Like)>,
}

// SAFETY: rustc checked in the source which threads the closure goes to. If a caller can get the
// closure with its type, `Like` is the `T` that it then owns.
unsafe impl<T, R: Remains<T>, Calls, Like: Send> Send for Receiver<T, R, Calls, Like> {}
// SAFETY: as for `Send`.
unsafe impl<T, R: Remains<T>, Calls, Like: Sync> Sync for Receiver<T, R, Calls, Like> {}
// Nothing points into the value before the closure is called.
impl<T, R: Remains<T>, Calls, Like> Unpin for Receiver<T, R, Calls, Like> {}
impl<T, R: Remains<T>, Calls, Like: UnwindSafe> UnwindSafe for Receiver<T, R, Calls, Like> {}

impl<T, R: Remains<T>> Slot<T, R> {
    /// See [`Receiver`].
    pub unsafe fn receiver<Calls>(&self) -> Receiver<T, R, Calls, ()> {
        // SAFETY: it stands for the closure's use of the variable.
        unsafe { self.receiver_like() }
    }

    /// The same in a function that returns an `impl Trait`, which may be this closure.
    pub unsafe fn returned_receiver<Calls>(&self) -> Receiver<T, R, Calls, T> {
        // SAFETY: as in `receiver`.
        unsafe { self.receiver_like() }
    }

    unsafe fn receiver_like<Calls, Like>(&self) -> Receiver<T, R, Calls, Like> {
        let own = Slot::empty();
        if needs_drop::<Calls>() {
            // SAFETY: a call consumes the value, so the closure in the source moves it here.
            unsafe { own.put(self.take()) };
        }
        let (frame, calls) = (self, PhantomData);
        Receiver { own, frame, calls }
    }
}

impl<T, R: Remains<T>, Calls, Like> Receiver<T, R, Calls, Like> {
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

impl<T, R: Remains<T>, Calls, Like> Deref for Receiver<T, R, Calls, Like> {
    type Target = Slot<T, R>;

    fn deref(&self) -> &Slot<T, R> {
        match needs_drop::<Calls>() {
            true => &self.own,
            // SAFETY: the closure in the source borrows the variable, so the frame is still there.
            false => unsafe { &*self.frame },
        }
    }
}
