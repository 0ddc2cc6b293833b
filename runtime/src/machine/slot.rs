//! The field of a frame that holds one promoted variable.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomPinned;
use std::mem::{ManuallyDrop, MaybeUninit, forget, needs_drop};

/// One promoted variable and its drop flag.
///
/// # Safety
/// Each unsafe method stands for a use of the variable, and that use must be one that rustc
/// accepted at the same place in the check.
// A byte buffer starts at a word boundary: see `Aligned`.
#[repr(C, align(4))]
pub struct Slot<T, R: Remains<T> = Whole> {
    value: UnsafeCell<MaybeUninit<T>>,
    state: Cell<State>,
    pub(crate) remains: R,
    /// Other fields of the frame point into this one, also while the frame is being dropped.
    _aliased: PhantomPinned,
}

/// A slot of zeroes is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum State {
    Empty = 0,
    Full,
    /// The value has left. Its bytes are still there, and are still good if it is `Copy`.
    Taken,
    /// The same, and it may be a closure that is `Copy` in the source but not in the arms.
    Copied,
}

// SAFETY: every access is an unsafe method, and rustc checked in the source which threads make it.
unsafe impl<T, R: Remains<T>> Sync for Slot<T, R> {}
impl<T, R: Remains<T>> std::panic::RefUnwindSafe for Slot<T, R> {}

/// How to drop what is left of a variable.
pub trait Remains<T> {
    /// Drops the value, if the slot was full, and anything that holds parts of it.
    ///
    /// # Safety
    /// The value is not used again.
    unsafe fn drop_remains(&self, value: Option<*mut T>);

    /// Whether the value can be dropped as it is.
    fn is_whole(&self) -> bool;

    /// Forgets what was moved, because the whole value has left.
    fn reset(&self);
}

/// The variable is only ever moved as a whole.
pub struct Whole;

impl<T> Remains<T> for Whole {
    #[inline]
    unsafe fn drop_remains(&self, value: Option<*mut T>) {
        if let Some(value) = value {
            // SAFETY: the slot was full, and no part of the value has left.
            unsafe { value.drop_in_place() }
        }
    }

    #[inline]
    fn is_whole(&self) -> bool {
        true
    }

    #[inline]
    fn reset(&self) {}
}

#[allow(clippy::missing_safety_doc, reason = "the type states it once")]
impl<T, R: Remains<T>> Slot<T, R> {
    /// A variable that has no value yet.
    #[inline]
    pub(super) fn empty() -> Self {
        // SAFETY: zeroes are an empty slot, with `Whole` as with `Parts`.
        unsafe { std::mem::zeroed() }
    }

    /// In code that never runs, tells rustc that the slot is for this argument.
    pub fn is_for(&self, _argument: &T) {}

    /// Where the variable lies, with a value or without.
    #[inline]
    pub fn in_place(&self) -> *mut T {
        self.value.get().cast()
    }

    /// Where the variable's value lies. Borrows through this pointer outlive a suspension.
    #[inline]
    #[track_caller]
    pub fn pointer(&self) -> *mut T {
        let is_there = match self.state.get() {
            State::Taken => !needs_drop::<T>(),
            state => state != State::Empty,
        };
        // rustc cannot see that a variable has stayed behind in a macro's block, so that is tested
        // here.
        assert!(
            is_there || !cfg!(debug_assertions) && size_of::<R>() == 0,
            "`#[suspend]` wrote a machine that reads an empty slot: please report this function"
        );
        self.in_place()
    }

    /// Assigns the variable, dropping any value it had.
    #[inline]
    pub unsafe fn save(&self, value: T) {
        // SAFETY: rustc accepted an assignment here, so nothing borrows the old value.
        unsafe {
            if needs_drop::<T>() && (self.is_full() || !self.remains.is_whole()) {
                return self.replace(value);
            }
            self.fill(&value);
        }
        forget(value);
    }

    /// Like an assignment, this stores the new value even if dropping the old one panics.
    unsafe fn replace(&self, value: T) {
        // SAFETY: the slot has just been emptied then, and the value is never dropped here.
        let _store = scopeguard::guard(ManuallyDrop::new(value), |it| unsafe { self.fill(&it) });
        // SAFETY: as in `save`.
        unsafe { self.clear() }
    }

    /// Copies `value` in. To pass it by value would cost a debug build one more copy on the stack.
    ///
    /// # Safety
    /// The slot has nothing to drop, and the caller forgets `value`.
    #[inline]
    unsafe fn fill(&self, value: &T) {
        // SAFETY: a value that is being assigned lies outside the slot.
        unsafe { self.in_place().copy_from_nonoverlapping(value, 1) };
        self.state.set(State::Full);
    }

    /// Declares a variable that stays in place, and gives the pointer to it.
    #[inline]
    pub unsafe fn put(&self, value: T) -> *mut T {
        // SAFETY: any value that is still there belongs to a scope that has ended.
        unsafe {
            self.clear();
            self.fill(&value);
        }
        forget(value);
        self.in_place()
    }

    /// Keeps a temporary.
    #[inline]
    pub unsafe fn hold(&self, value: T) -> &Self {
        // SAFETY: a temporary is declared as a variable is.
        unsafe { self.put(value) };
        self
    }

    /// Keeps a temporary and borrows it: `&[a, b]`. The type that is expected reaches `a` and `b`.
    #[inline]
    pub unsafe fn lend<'any>(&self, value: T) -> &'any T {
        // SAFETY: rustc checked that the borrow ends before the temporary does.
        unsafe { &*self.put(value) }
    }

    /// The same for `&mut [a, b]`.
    #[inline]
    #[allow(
        clippy::mut_from_ref,
        reason = "rustc checked the borrow in the source"
    )]
    pub unsafe fn lend_mut<'any>(&self, value: T) -> &'any mut T {
        // SAFETY: as in `lend`.
        unsafe { &mut *self.put(value) }
    }

    /// Moves the value out. Its bytes stay, since a `Copy` value may still be borrowed.
    #[inline]
    pub unsafe fn take(&self) -> T {
        let value = self.pointer();
        self.state.set(State::Taken);
        self.remains.reset();
        // SAFETY: rustc accepted a move here, so the value is whole, and the state says it has
        // left.
        unsafe { value.read() }
    }

    /// Copies the value.
    #[inline]
    pub unsafe fn get(&self) -> T
    where
        T: Copy,
    {
        // SAFETY: rustc accepted a read here, so the value is there.
        unsafe { *self.pointer() }
    }

    /// Copies a value that is read again, unless a call never returns: `send(job); give_up();`.
    /// If it has a destructor, that is so, and this is a move.
    #[inline]
    pub unsafe fn copy_or_take(&self) -> T {
        let value = self.pointer();
        if needs_drop::<T>() {
            self.state.set(State::Copied);
        }
        // SAFETY: rustc accepted a use by value here, and the slot drops nothing that has left.
        unsafe { value.read() }
    }

    /// Drops the value, if there is one: the variable's scope ends.
    #[inline]
    pub unsafe fn clear(&self) {
        let was_full = needs_drop::<T>() && self.state.replace(State::Empty) == State::Full;
        let value = was_full.then(|| self.in_place());
        // SAFETY: the flag is already down, so a panic cannot lead to a second drop.
        unsafe { self.remains.drop_remains(value) }
    }

    /// Gives the variable its turn among those on the stack when their scope ends.
    #[inline]
    pub unsafe fn scope(&self) -> Scope<'_, T, R> {
        Scope(self)
    }

    /// Compiles if the value has no destructor, so that it need not be cleared.
    #[inline]
    pub fn no_drop(&self) -> &Self {
        const {
            assert!(
                !needs_drop::<T>(),
                "`#[suspend]` took a value for a number or a reference: give its `let` a type"
            )
        }
        self
    }

    pub(crate) fn is_full(&self) -> bool {
        self.state.get() == State::Full
    }
}

impl<T, R: Remains<T>> Drop for Slot<T, R> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the frame's fields are in the order in which Rust drops the variables.
        unsafe { self.clear() }
    }
}

/// Clears the slots in this order, and goes on if a destructor panics.
///
/// # Safety
/// As for [`Slot::clear`].
#[inline]
pub unsafe fn clear<const N: usize>(slots: [&dyn AnySlot; N]) {
    // SAFETY: the caller has promised the same.
    drop(slots.map(|slot| scopeguard::guard(slot, |slot| unsafe { slot.end() })));
}

/// A slot of any type.
pub trait AnySlot {
    /// See [`Slot::clear`].
    unsafe fn end(&self);
}

impl<T, R: Remains<T>> AnySlot for Slot<T, R> {
    #[inline]
    unsafe fn end(&self) {
        // SAFETY: the caller has promised the same.
        unsafe { self.clear() }
    }
}

/// Clears a slot when the scope is left, by any way but a change of label.
pub struct Scope<'slot, T, R: Remains<T> = Whole>(pub(super) &'slot Slot<T, R>);

impl<T, R: Remains<T>> Scope<'_, T, R> {
    /// The variable's scope goes on at the next label.
    #[inline]
    pub fn keep(self) {
        forget(self);
    }
}

impl<T, R: Remains<T>> Drop for Scope<'_, T, R> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: whoever made this promised that the variable's scope ends with it.
        unsafe { self.0.clear() }
    }
}
