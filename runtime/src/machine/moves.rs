//! Moves of a part of a variable in the frame.
//!
//! The macro cannot tell whether `message.body` moves the field or copies it, nor what other
//! fields there are to drop. What is here works out right in any case.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::Cell;
use std::mem::{ManuallyDrop, needs_drop};
use std::pin::pin;
use std::task::{Context, Waker};

use super::heirs::{Heir, Keeper};
use super::slot::{Remains, Slot};

/// Which parts of a variable have been moved out, and how to drop the others.
///
/// The macro never sees the names of those others. So `replay` makes the same moves once more
/// and forgets what they give, and rustc drops what is left. With no replay, a move leaves nothing.
pub struct Parts<T> {
    moved: Cell<Moved>,
    replay: Cell<Option<Replay<T>>>,
    /// A macro that was given the variable, and has whatever it did not consume.
    pub(crate) keeper: Cell<Option<Keeper>>,
}

type Replay<T> = fn(T, Moved);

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
            replay: Cell::new(None),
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
            match (value, self.replay.get()) {
                (Some(value), _) if moved == Moved::default() => value.drop_in_place(),
                (Some(value), Some(replay)) => replay(value.read(), moved),
                _ => {}
            }
        }
    }

    fn is_whole(&self) -> bool {
        // SAFETY: nothing writes to it meanwhile. This must not either: two threads may be inspecting.
        let has_keeper = unsafe { (*self.keeper.as_ptr()).is_some() };
        !has_keeper && self.moved.get() == Moved::default()
    }

    fn reset(&self) {
        self.moved.take();
    }
}

impl<T> Slot<T, Parts<T>> {
    /// Says how to drop the variable once the move that follows has been made.
    pub unsafe fn replaying(&self, replay: fn(T, Moved)) -> &Self {
        self.remains.replay.set(Some(replay));
        self
    }

    /// Names this variable as one that inherits a block.
    pub fn heir(&self) -> Heir {
        Heir(&raw const self.remains.keeper)
    }

    /// Notes that `parts` have left the variable, by move number `index`.
    pub unsafe fn moved<P>(&self, index: u32, parts: P) -> P {
        if needs_drop::<P>() {
            self.mark(index);
        }
        parts
    }

    pub(super) fn mark(&self, index: u32) {
        let Moved(moved) = self.remains.moved.get();
        self.remains.moved.set(Moved(moved | 1 << index));
    }

    /// Moves or copies one field.
    pub unsafe fn take_part<P>(&self, index: u32, part: impl FnOnce(*mut T) -> *const P) -> P {
        // SAFETY: rustc accepted a use of the field by value, and the flag says that it has left.
        unsafe { self.moved(index, part(self.pointer()).read_unaligned()) }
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
        // SAFETY: rustc accepted the assignment, and the replay forgets what has left the old value.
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
        // SAFETY: the copy is never dropped, and the replay forgets what the closure takes from it.
        unsafe { self.pointer().read() }
    }
}

/// What `Some(value)` can match.
pub trait Optional: Sized {
    /// The same value. What is left in `place` has nothing to drop.
    unsafe fn take(place: *mut Self) -> Self {
        // SAFETY: this is a reference, which is not used again through `place`.
        unsafe { place.read() }
    }
}

impl<T> Optional for Option<T> {
    unsafe fn take(place: *mut Self) -> Self {
        // SAFETY: nothing borrows a value that a pattern moves out of.
        unsafe { (*place).take() }
    }
}

impl<T> Optional for &T {}

impl<T> Optional for &mut T {}

impl<T: Optional, R: Remains<T>> Slot<T, R> {
    /// Moves out what a `Some(value)` will bind. A `None` stays.
    pub unsafe fn take_some(&self) -> T {
        // SAFETY: rustc accepted that pattern here.
        unsafe { T::take(self.pointer()) }
    }
}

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
