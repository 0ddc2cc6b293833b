//! Small helpers for the locks, queues and thread-locals of every layer.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::LocalKey;
use std::time::Duration;

/// A wait that may be a deadlock, and may only be slow, is mentioned after this long. It goes on.
pub(crate) const SUSPICIOUS: Duration = Duration::from_secs(3);

/// Locks one of the runtime's own mutexes. A panic never leaves their data half changed.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The capacity to shrink to, for a big queue that is now mostly empty.
#[inline]
pub(crate) fn trimmed(len: usize, capacity: usize) -> Option<usize> {
    (capacity > 1024 && len < capacity / 4).then_some(2 * len)
}

#[inline]
pub(crate) fn trim<T>(items: &mut Vec<T>) {
    if let Some(capacity) = trimmed(items.len(), items.capacity()) {
        items.shrink_to(capacity);
    }
}

/// A thread-local that has a value only during a call. So it needs no destructor, and is still
/// there when the destructor of another thread-local calls `block_on`.
pub(crate) struct Local<T>(ManuallyDrop<RefCell<Option<T>>>);

impl<T> Local<T> {
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(RefCell::new(None)))
    }

    /// Runs `code` with `value` in the thread-local.
    #[inline]
    pub fn lend<R>(key: &'static LocalKey<Self>, value: T, code: impl FnOnce() -> R) -> R {
        // `LocalKey::with` is often left as a call.
        let swap = |new| key.try_with(|local| local.0.replace(new));
        let outer = swap(Some(value)).expect("it has no destructor");
        let _restore = scopeguard::guard(outer, |outer| _ = swap(outer));
        code()
    }

    /// Looks at the value, if there is one.
    #[inline]
    pub fn with<R>(key: &'static LocalKey<Self>, look: impl FnOnce(&mut T) -> R) -> Option<R> {
        let looked = key.try_with(|local| local.0.borrow_mut().as_mut().map(look));
        looked.ok()?
    }
}

thread_local! {
    /// The address and the size of the last future that [`only_borrows`].
    static BORROWER: Cell<(*const (), usize)> = const { Cell::new((std::ptr::null(), 0)) };
}

/// Notes that a wrapper with a destructor has polled a future without one, as in
/// `watch("work", &mut work)`. A `timeout` must treat that as it does the `&mut work` alone.
#[inline]
pub(crate) fn only_borrows<F>(wrapper: *const F) {
    BORROWER.replace((wrapper.cast(), size_of::<F>()));
}

pub(crate) fn has_only_borrowed<F>(future: &F) -> bool {
    BORROWER.get() == (std::ptr::from_ref(future).cast(), size_of::<F>())
}
