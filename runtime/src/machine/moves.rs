//! Moves of a part of a variable in the frame.
//!
//! The macro cannot tell whether `message.body` moves the field or copies it, nor what other
//! fields there are to drop. What is here works out right in any case.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::needs_drop;

use super::checks::Is;
use super::leftovers::{Leftover, Share};
use super::slot::{Remains, Slot};

/// Which parts of a variable have been moved out, and how to drop the others.
///
/// The macro never sees the names of those others. So the closure `F`, the *replay*, makes the same
/// moves once more and forgets what they give, and rustc drops what is left.
pub struct Parts<F = NoReplay> {
    /// A bit for each move.
    moved: Cell<u64>,
    /// A macro that was given the variable, and has whatever it did not consume.
    share: Cell<Option<Share>>,
    replay: PhantomData<fn() -> F>,
}

/// Drops what is left of a `T`.
pub trait Replay<T> {
    /// Each part that is `gone` has another owner.
    unsafe fn replay(whole: T, gone: Gone);
}

impl<T, F: Fn(T, Gone) + Copy> Replay<T> for F {
    unsafe fn replay(whole: T, gone: Gone) {
        const { assert!(size_of::<F>() == 0) }
        // SAFETY: `Call::replay` was given such a closure, which is `Copy` and has no bytes.
        let replay = unsafe { std::ptr::dangling::<F>().read() };
        replay(whole, gone);
    }
}

/// For a variable that only a macro takes things from.
pub struct NoReplay;

impl<T> Replay<T> for NoReplay {
    unsafe fn replay(_: T, _: Gone) {}
}

/// The moves that a replay has yet to repeat, by the numbers that the macro gave them.
pub struct Gone(Cell<u64>);

impl Gone {
    /// Whether move number `index` took something that has a destructor.
    pub fn has(&self, index: u32) -> bool {
        self.0.replace(self.0.get() & !(1 << index)) & (1 << index) != 0
    }

    /// Forgets what a pattern has bound again. Without a destructor, that is not what the move took.
    pub fn forget<T>(&self, bindings: T) {
        if !needs_drop::<T>() {
            self.missed()
        }
        std::mem::forget(bindings);
    }

    /// A move could not be repeated. To unwind would drop its part again.
    pub fn missed(&self) -> ! {
        eprintln!("`#[suspend]` would drop a field twice: please report this function");
        std::process::abort()
    }
}

// In `|whole, gone| ..`, this runs before what is left of `whole` is dropped.
impl Drop for Gone {
    fn drop(&mut self) {
        if self.0.get() != 0 {
            self.missed()
        }
    }
}

impl<T, F: Replay<T>> Remains<T> for Parts<F> {
    unsafe fn drop_remains(&self, value: Option<*mut T>) {
        drop(self.share.take());
        let moved = self.moved.take();
        // SAFETY: the replay forgets every part that has another owner.
        unsafe {
            match value {
                Some(value) if moved == 0 => value.drop_in_place(),
                Some(value) => F::replay(value.read(), Gone(moved.into())),
                None => {}
            }
        }
    }

    fn is_whole(&self) -> bool {
        // SAFETY: nothing writes to it meanwhile. This must not either: two threads may be
        // inspecting.
        let has_share = unsafe { (*self.share.as_ptr()).is_some() };
        !has_share && self.moved.get() == 0
    }

    fn reset(&self) {
        self.moved.take();
    }
}

impl<T, F: Replay<T>> Slot<T, Parts<F>> {
    /// Names this variable as one whose remains a block will drop.
    pub fn leftover(&self) -> Leftover {
        Leftover(&raw const self.remains.share)
    }

    /// Notes that `parts` have left the variable, by move number `index`.
    pub unsafe fn moved<P>(&self, index: u32, parts: P) -> P {
        if needs_drop::<P>() {
            self.mark(index);
        }
        parts
    }

    pub(super) fn mark(&self, index: u32) {
        self.remains.moved.update(|moved| moved | 1 << index);
    }

    /// Moves or copies one field. What is coerced is the result, and never the pointer.
    pub unsafe fn take_part<P>(&self, index: u32, part: impl Is<*const P>) -> P {
        // SAFETY: rustc accepted a use of the field by value, and the flag says that it has left.
        unsafe { self.moved(index, part.same().read_unaligned()) }
    }

    /// Assigns a field, from which the moves `indices` may have taken something.
    pub unsafe fn refill<P>(
        &self,
        indices: &[u32],
        part: impl FnOnce(*mut T) -> *mut P,
        value: P,
        replay: impl FnOnce(P, Gone),
    ) {
        let moved = self.remains.moved.get();
        let rest = indices.iter().fold(moved, |rest, i| rest & !(1 << i));
        self.remains.moved.set(rest);
        // SAFETY: rustc accepted the assignment, and the replay forgets what has left the old
        // value.
        unsafe {
            match part(self.in_place()) {
                place if rest == moved && place.is_aligned() => *place = value,
                place => {
                    let old = place.read_unaligned();
                    place.write_unaligned(value);
                    replay(old, Gone((moved & !rest).into()));
                }
            }
        }
    }

    /// A copy of the `part` for `Name { .. , ..whole.part }`. If that only copies, perhaps through
    /// a pointer, there is nothing to replay. A closure with that literal then owns nothing.
    pub unsafe fn base<P, Closure>(&self, index: u32, part: *const P, _: fn(T) -> Closure) -> P {
        if needs_drop::<Closure>() {
            self.mark(index);
        }
        // SAFETY: as in `duplicate`.
        unsafe { part.read_unaligned() }
    }

    /// A copy of the variable for a `move` closure to take fields from, inside
    /// [`leaking`](super::leaking).
    pub unsafe fn duplicate(&self, index: u32) -> T {
        self.mark(index);
        // SAFETY: the copy is never dropped, and the replay forgets what the closure takes from it.
        unsafe { self.pointer().read() }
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
