//! The field of a frame that holds one promoted variable.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomPinned;
use std::mem::{MaybeUninit, needs_drop};

/// One promoted variable and its drop flag.
///
/// # Safety
/// A slot checks nothing. Each unsafe method stands for a use of the variable, and that use
/// must be one that rustc accepted at the same place in the source function.
// A byte buffer starts at a word boundary: see `Aligned`.
#[repr(C, align(4))]
pub struct Slot<T, R: Remains<T> = Whole> {
    value: UnsafeCell<MaybeUninit<T>>,
    /// Whether the value is still to be dropped. A value that is `Copy` can be read without it.
    full: Cell<bool>,
    pub(crate) remains: R,
    /// Other fields of the frame point into this one, also while the frame is being dropped.
    _aliased: PhantomPinned,
}

// SAFETY: every access is an unsafe method, and rustc checked in the source which threads make it.
unsafe impl<T, R: Remains<T>> Sync for Slot<T, R> {}
impl<T, R: Remains<T>> std::panic::RefUnwindSafe for Slot<T, R> {}

/// How to drop what is left of a variable.
pub trait Remains<T>: Default {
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
#[derive(Default)]
pub struct Whole;

impl<T> Remains<T> for Whole {
    #[inline]
    unsafe fn drop_remains(&self, value: Option<*mut T>) {
        if let Some(value) = value {
            // SAFETY: the caller's promise.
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
    pub fn empty() -> Self {
        Self::with(MaybeUninit::uninit(), false)
    }

    /// An argument.
    #[inline]
    pub fn new(value: T) -> Self {
        Self::with(MaybeUninit::new(value), true)
    }

    #[inline]
    fn with(value: MaybeUninit<T>, full: bool) -> Self {
        Slot {
            value: UnsafeCell::new(value),
            full: Cell::new(full),
            remains: R::default(),
            _aliased: PhantomPinned,
        }
    }

    /// Where the variable lies. Borrows through this pointer outlive a suspension.
    #[inline]
    pub fn in_place(&self) -> *mut T {
        self.value.get().cast()
    }

    /// Assigns the variable, dropping any value it had.
    #[inline]
    pub unsafe fn save(&self, value: T) {
        /// Like an assignment, this stores the new value even if dropping the old one panics.
        struct Store<'slot, T, R: Remains<T>>(&'slot Slot<T, R>, MaybeUninit<T>);
        impl<T, R: Remains<T>> Drop for Store<'_, T, R> {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: the slot has just been emptied, and the value is read once.
                unsafe { self.0.in_place().write(self.1.assume_init_read()) };
                self.0.full.set(true);
            }
        }
        let _store = Store(self, MaybeUninit::new(value));
        // SAFETY: the caller's promise.
        unsafe { self.clear() }
    }

    /// Declares a variable that stays in place, and gives the pointer to it.
    #[inline]
    pub unsafe fn put(&self, value: T) -> *mut T {
        // SAFETY: the caller's promise.
        unsafe { self.hold(value) }.in_place()
    }

    /// Keeps a temporary.
    #[inline]
    pub unsafe fn hold(&self, value: T) -> &Self {
        // SAFETY: the caller's promise.
        unsafe { self.save(value) };
        self
    }

    /// Keeps a temporary and borrows it: `&value`.
    #[inline]
    pub unsafe fn lend<'any>(&self, value: T) -> &'any T {
        // SAFETY: the caller's promise.
        unsafe { &*self.put(value) }
    }

    /// Keeps a temporary and borrows it: `&mut value`.
    #[inline]
    #[allow(
        clippy::mut_from_ref,
        reason = "rustc checked the borrow in the source"
    )]
    pub unsafe fn lend_mut<'any>(&self, value: T) -> &'any mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.put(value) }
    }

    /// Moves the value out. Its bytes stay, since a `Copy` value may still be borrowed.
    #[inline]
    pub unsafe fn take(&self) -> T {
        self.full.set(false);
        self.remains.reset();
        // SAFETY: the caller's promise.
        unsafe { self.in_place().read() }
    }

    /// Copies the value.
    #[inline]
    pub unsafe fn get(&self) -> T
    where
        T: Copy,
    {
        // SAFETY: the caller's promise.
        unsafe { *self.in_place() }
    }

    /// Copies or reborrows a value that is read again. If it has a destructor after all, the
    /// later read cannot be reached, and this is a move.
    #[inline]
    pub unsafe fn reuse(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe {
            match needs_drop::<T>() {
                true => self.take(),
                false => self.in_place().read(),
            }
        }
    }

    /// Drops the value, if there is one: the variable's scope ends.
    #[inline]
    pub unsafe fn clear(&self) {
        let value = (needs_drop::<T>() && self.full.replace(false)).then(|| self.in_place());
        // SAFETY: the flag is already down, so a panic cannot lead to a second drop.
        unsafe { self.remains.drop_remains(value) }
    }

    /// Gives the variable its turn among those on the stack when their scope ends.
    #[inline]
    pub unsafe fn scope(&self) -> Scope<'_, T, R> {
        Scope(self)
    }

    /// The slot itself, for a closure that outlives this resume.
    #[inline]
    pub unsafe fn detach<'any>(&self) -> &'any Self {
        // SAFETY: the frame is on the heap, and outlives whatever borrows its variables.
        unsafe { &*std::ptr::from_ref(self) }
    }

    /// Keeps the future of an `.await`.
    #[inline]
    pub unsafe fn begin(&self, future: impl IntoFuture<IntoFuture = T>) {
        // SAFETY: the last await at this label has ended, so the slot is empty.
        unsafe { self.in_place().write(future.into_future()) };
        self.full.set(true);
    }

    pub(crate) fn is_full(&self) -> bool {
        self.full.get()
    }
}

impl<T, R: Remains<T>> Drop for Slot<T, R> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the frame's fields are in the order in which Rust drops the variables.
        unsafe { self.clear() }
    }
}

/// Clears a slot when the scope is left, by any way but a change of label.
pub struct Scope<'slot, T, R: Remains<T>>(&'slot Slot<T, R>);

impl<T, R: Remains<T>> Scope<'_, T, R> {
    /// The variable's scope goes on at the next label.
    #[inline]
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl<T, R: Remains<T>> Drop for Scope<'_, T, R> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: whoever made this promised that the variable's scope ends with it.
        unsafe { self.0.clear() }
    }
}
