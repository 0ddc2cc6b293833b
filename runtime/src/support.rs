//! Small helpers for the locks and queues of every layer.

use std::sync::{Mutex, MutexGuard, PoisonError};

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
