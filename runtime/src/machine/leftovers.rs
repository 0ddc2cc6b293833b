//! Variables that only rustc can drop, because only it knows what was moved out of them.
//!
//! `unknown!(a, b)` may consume `a`, or one field of it, or nothing. So the variables move into an
//! `async` block, where they are real ones, and that block stays suspended once the macro has run.
//! Each variable's slot then has a share of the block: when its scope ends, the block goes on just
//! far enough to drop what is left of that variable.
#![allow(clippy::missing_safety_doc, reason = "`Slot` states it once")]

use std::cell::{Cell, RefCell};
use std::mem::{ManuallyDrop, transmute};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::Poll;

use super::sugar::returned;

/// Where a variable's slot keeps its share of a block.
pub struct Leftover(pub(super) *const Cell<Option<Share>>);

/// One variable's share of a suspended block.
pub(crate) struct Share {
    shared: Rc<RefCell<SharedBlock>>,
    /// How many of the block's variables are older than this one.
    older: usize,
}

#[derive(Default)]
pub(super) struct SharedBlock {
    /// It is here from [`hand_over`] until the oldest variable is gone, or a destructor panics.
    block: Option<Erased<'static>>,
    /// How many variables it still has.
    left: usize,
    /// How many of those it should have. The others have been assigned, or their scopes have ended.
    wanted: usize,
    /// The frame may point into its variables.
    is_lent: bool,
}

type Erased<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Gives each of the `leftovers`, which are oldest first, its share of a block that is yet to come.
///
/// # Safety
/// The slots of the leftovers are there, and nothing borrows an earlier value of theirs.
pub(super) unsafe fn share_out(leftovers: &[Leftover]) -> Rc<RefCell<SharedBlock>> {
    let shared = Rc::new(RefCell::new(SharedBlock::default()));
    shared.borrow_mut().left = leftovers.len();
    shared.borrow_mut().wanted = leftovers.len();
    for (older, leftover) in leftovers.iter().enumerate() {
        let shared = shared.clone();
        // SAFETY: the slot is there.
        unsafe { (*leftover.0).set(Some(Share { shared, older })) }
    }
    shared
}

/// Leaves a block to its shares. It is suspended in the scopes of their variables, and must
/// [`pause`] after the scope of each but the oldest.
///
/// # Safety
/// The slots with the shares are cleared before anything that the block borrows.
pub(super) unsafe fn hand_over(
    block: impl Future + Unpin,
    is_lent: bool,
    shared: &mut SharedBlock,
) {
    let block: Erased<'_> = Box::pin(async { _ = block.await });
    // SAFETY: the block is dropped with its oldest leftover, while what it borrows is still there.
    let block = unsafe { transmute::<Erased<'_>, Erased<'static>>(block) };
    (shared.block, shared.is_lent) = (Some(block), is_lent);
    shared.keep(shared.wanted);
}

/// Lets a block leave one scope. A destructor that panics there would unwind the whole block, and
/// drop its older variables too early. If the frame may still point into those, that is fatal.
pub(super) fn leave_scope(block: impl Future, is_lent: bool) {
    let fatal = scopeguard::guard((), |()| {
        if is_lent {
            eprintln!(
                "`#[suspend]` cannot unwind from this destructor: a variable may be borrowed"
            );
            std::process::abort();
        }
    });
    _ = returned(block);
    scopeguard::ScopeGuard::into_inner(fatal);
}

impl SharedBlock {
    /// Drops all but the `oldest` variables, now or as soon as the block is here.
    fn keep(&mut self, oldest: usize) {
        self.wanted = self.wanted.min(oldest);
        let Some(mut block) = self.block.take().filter(|_| self.wanted > 0) else {
            return;
        };
        while self.left > self.wanted {
            self.left -= 1;
            leave_scope(block.as_mut(), self.is_lent);
        }
        self.block = Some(block);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shared.borrow_mut().keep(self.older);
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

/// Runs `block` until it has made a closure beside a real variable, and leaves it to that `leftover`.
pub unsafe fn closure_in<Closure, Block: Future>(
    leftover: Leftover,
    block: impl FnOnce(Made<Closure>) -> Block,
) -> Closure {
    let mut made = None;
    let mut block = Box::pin(block(Made(&raw mut made)));
    _ = returned(block.as_mut());
    // SAFETY: all that is left for the block to do is to drop its variable, which is the leftover's own.
    unsafe { hand_over(block, false, &mut share_out(&[leftover]).borrow_mut()) };
    made.expect("the block makes its closure at once")
}

/// Runs `block` until it has made a value, and never drops its local variables.
///
/// Only a suspended `async` block can be left without dropping them.
pub unsafe fn leaking<T, Block: Future>(block: impl FnOnce(Made<T>) -> Block) -> T {
    let mut made = None;
    let block = pin!(ManuallyDrop::new(block(Made(&raw mut made))));
    // SAFETY: the block holds nothing that must be dropped before its memory is reused.
    _ = returned(unsafe { block.map_unchecked_mut(|block| &mut **block) });
    made.expect("the block makes its value at once")
}

/// The way out of [`closure_in`] and [`leaking`].
pub struct Made<Closure>(*mut Option<Closure>);

impl<Closure> Made<Closure> {
    /// Hands over a closure that owns what it has taken, and suspends.
    pub unsafe fn put(&self, closure: Closure) -> impl Future<Output = ()> + use<Closure> {
        // SAFETY: the function that made this is still polling its block.
        unsafe { *self.0 = Some(closure) };
        pause()
    }

    /// The same for one that may borrow the block's variables. See `Exit::lend`.
    pub unsafe fn lend<Borrowing>(
        &self,
        closure: Borrowing,
        same_type: fn(Borrowing) -> Closure,
    ) -> impl Future<Output = ()> + use<Closure, Borrowing> {
        // SAFETY: the block keeps its variable until that scope ends, and the check has the closure.
        // It captures only from the frame, and `Closure` is settled outside the arms.
        unsafe { *self.0 = Some(outliving(closure, same_type)) };
        pause()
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
    unsafe { std::mem::transmute_copy(&ManuallyDrop::new(value)) }
}
