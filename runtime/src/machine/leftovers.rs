//! Variables that only rustc can drop, because only it knows what was moved out of them.
//!
//! `unknown!(a, b)` may consume `a`, or one field of it, or nothing. So the variables move into an
//! `async` block, where they are real ones, and that block stays suspended once the macro has run.
//! Each variable's slot then has a share of the block: when its scope ends, the block goes on just far
//! enough to drop what is left of that variable.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::{Cell, RefCell};
use std::mem::transmute;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Where a variable's slot keeps its share of a block.
pub struct Leftover(pub(super) *const Cell<Option<Share>>);

/// One variable's share of a suspended block.
pub(crate) struct Share {
    shared: Rc<RefCell<SharedBlock>>,
    /// How many of the block's variables are older than this one.
    older: usize,
}

struct SharedBlock {
    /// It is gone once the oldest variable is, or a destructor has panicked.
    block: Option<Pin<Box<dyn Step>>>,
    /// How many variables it still has.
    left: usize,
}

trait Step {
    fn step(self: Pin<&mut Self>);
}

impl<F: Future> Step for F {
    fn step(self: Pin<&mut Self>) {
        let _ = self.poll(&mut Context::from_waker(Waker::noop()));
    }
}

/// Shares out a block that is suspended in the scopes of `leftovers`, which are oldest first. After the
/// scope of each but the oldest it must [`pause`].
///
/// # Safety
/// The slots of the leftovers are there, and are cleared before anything that the block borrows.
pub(super) unsafe fn share_out<F: Future + ?Sized>(block: Pin<Box<F>>, leftovers: &[Leftover]) {
    let block: Pin<Box<dyn Step + '_>> = Box::pin(block);
    // SAFETY: the block is dropped with its oldest leftover, while what it borrows is still there.
    let block = unsafe { transmute::<Pin<Box<dyn Step + '_>>, Pin<Box<dyn Step>>>(block) };
    let (block, left) = (Some(block), leftovers.len());
    let shared = Rc::new(RefCell::new(SharedBlock { block, left }));
    for (older, leftover) in leftovers.iter().enumerate() {
        let shared = shared.clone();
        // SAFETY: the slot is there.
        unsafe { (*leftover.0).set(Some(Share { shared, older })) }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut shared = self.shared.borrow_mut();
        let Some(mut block) = shared.block.take().filter(|_| self.older > 0) else {
            return;
        };
        while shared.left > self.older {
            shared.left -= 1;
            block.as_mut().step();
        }
        shared.block = Some(block);
    }
}

/// Suspends once.
pub fn pause() -> impl Future<Output = ()> {
    let mut paused = false;
    std::future::poll_fn(move |_| match std::mem::replace(&mut paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
}

/// Runs `block` until it has made a closure of real variables, and leaves it to their `leftovers`.
pub unsafe fn closure_in<Closure, Block: Future>(
    leftovers: &[Leftover],
    block: impl FnOnce(Made<Closure>) -> Block,
) -> Closure {
    let mut made = None;
    let mut block = Box::pin(block(Made(&raw mut made)));
    block.as_mut().step();
    // SAFETY: the block borrows only from the frame, and its variables are the leftovers' own.
    unsafe { share_out(block, leftovers) };
    made.expect("the block makes its closure at once")
}

/// The way out of [`closure_in`].
pub struct Made<Closure>(*mut Option<Closure>);

impl<Closure> Made<Closure> {
    /// Hands over a closure that owns what it has taken, and suspends.
    pub unsafe fn put(&self, closure: Closure) -> impl Future<Output = ()> + use<Closure> {
        // SAFETY: `closure_in` is still running.
        unsafe { *self.0 = Some(closure) };
        pause()
    }

    /// The same for one that may borrow the block's variables. See `Exit::lend`.
    pub unsafe fn lend<Borrowing>(
        &self,
        closure: Borrowing,
        same_type: fn(Borrowing) -> Closure,
    ) -> impl Future<Output = ()> + use<Closure, Borrowing> {
        // SAFETY: the block keeps those variables until their scopes end, and the check has the closure.
        unsafe { self.put(outliving(closure, same_type)) }
    }
}

/// Gives a value the lifetimes that the frame has for it.
///
/// The closure is `|it| (never(), it).1`. It makes the two types one, but for their lifetimes.
///
/// # Safety
/// The check has the value where it is used, so no use outlasts what it borrows.
pub(super) unsafe fn outliving<Borrowing, T>(
    value: Borrowing,
    _same_type: fn(Borrowing) -> T,
) -> T {
    const { assert!(size_of::<Borrowing>() == size_of::<T>()) }
    // SAFETY: the two types differ only in lifetimes, so they have the same bytes.
    unsafe { std::mem::transmute_copy(&std::mem::ManuallyDrop::new(value)) }
}
