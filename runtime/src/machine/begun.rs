//! A method call that has evaluated its receiver, and waits for its arguments.
//!
//! In `METRICS.record(fetch().await)`, Rust runs the `Deref` of `METRICS` before it awaits. Only
//! the call itself can find out which `Deref` or `Index` that takes. So the call stands in a block,
//! `async { METRICS.record(later.await) }`, which runs up to its argument and later goes on.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::Cell;
use std::mem::{MaybeUninit, transmute};
use std::pin::Pin;
use std::task::{Context, Poll};

use super::slot::{AnySlot, Remains, Scope, Slot};
use super::sugar::returned;

/// The block, and the place where it finds its arguments.
pub struct Begun<A, Block> {
    arguments: Cell<Option<A>>,
    block: Block,
}

/// A future that gives the arguments.
pub struct Later<A>(*const Cell<Option<A>>);

impl<A> Future for Later<A> {
    type Output = A;

    #[inline]
    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<A> {
        // SAFETY: the cell lies beside the block that has this future.
        let arguments = unsafe { (*self.0).take() };
        arguments.map_or(Poll::Pending, Poll::Ready)
    }
}

impl<A, Block: Future> Slot<Begun<A, Block>> {
    /// Runs the call until it needs its arguments.
    #[inline]
    pub unsafe fn begin(&self, block: impl FnOnce(Later<A>) -> Block) {
        // SAFETY: the cell's address is in the slot, where the block stays until it is dropped.
        unsafe {
            let block = block(Later(&raw const (*self.in_place()).arguments));
            let arguments = Cell::new(None);
            self.put(Begun { arguments, block });
            _ = self.step();
        }
    }

    /// Makes the call.
    #[inline]
    pub unsafe fn finish(&self, arguments: A) -> Block::Output {
        // SAFETY: `begin` has filled the slot. A block that has ended holds nothing.
        unsafe {
            (*self.pointer()).arguments.set(Some(arguments));
            let Poll::Ready(result) = self.step() else {
                unreachable!("the block awaits only its arguments")
            };
            self.clear();
            result
        }
    }

    #[inline]
    unsafe fn step(&self) -> Poll<Block::Output> {
        // SAFETY: the block is there, and a slot does not move.
        returned(unsafe { Pin::new_unchecked(&mut (*self.pointer()).block) })
    }
}

/// Room on the stack for a call whose arguments make temporaries, as in `ticket.close(&note())`.
///
/// In the two branches of a last call those would be dropped with their branch, and not with the
/// statement.
pub struct Room<A, Block>(MaybeUninit<Slot<Begun<A, Block>>>);

impl<T, R: Remains<T>> Slot<T, R> {
    /// For a call on this variable. It has no destructor, so the call may borrow what is younger.
    #[inline]
    pub fn room<A, Block>(&self) -> Room<A, Block> {
        Room(MaybeUninit::uninit())
    }
}

impl<A, Block: Future> Room<A, Block> {
    /// Runs the call until it needs its arguments.
    #[inline]
    pub unsafe fn begin(&mut self, block: impl FnOnce(Later<A>) -> Block) -> Started<'_, A, Block> {
        let slot = &*self.0.write(Slot::empty());
        // SAFETY: the room is an older temporary of the same statement. Until `finish` the slot has no
        // arguments, and so borrows nothing younger.
        unsafe {
            let erased = transmute::<&dyn AnySlot, &'static dyn AnySlot>(slot);
            let started = Started(slot, scopeguard::guard(erased, |it| it.end()));
            slot.begin(block);
            started
        }
    }
}

/// A call in a [`Room`]. Its destructor does not name `A`, so in `send(&text(), count())` rustc does not
/// take it to use the text if `count` panics.
pub struct Started<'room, A, Block>(&'room Slot<Begun<A, Block>>, Ending);

type Ending = scopeguard::ScopeGuard<&'static dyn AnySlot, fn(&dyn AnySlot)>;

impl<A, Block: Future> Started<'_, A, Block> {
    /// See [`Scope::finish`].
    #[inline]
    pub unsafe fn finish(self, arguments: A) -> Block::Output {
        let Started(slot, _ending) = self;
        // SAFETY: the call has begun.
        unsafe { slot.finish(arguments) }
    }
}

impl<A, Block: Future> Scope<'_, Begun<A, Block>> {
    /// Makes the call. If an argument panics or returns first, a receiver that was taken is
    /// dropped.
    #[inline]
    pub unsafe fn finish(self, arguments: A) -> Block::Output {
        // SAFETY: the call has begun.
        unsafe { self.0.finish(arguments) }
    }
}
