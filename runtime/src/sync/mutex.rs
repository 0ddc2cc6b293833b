//! A lock whose waiters suspend.

use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::task::Waker;

use super::semaphore::Permits;
use crate::job::{Holder, JobRef, LockWait, Parked, Wait, current};

/// Guards a value. Unlike std's, it may be held across an await, and waiting for it frees the
/// thread. It is not reentrant, and a panic does not poison it.
///
/// ```
/// use unawait::{Mutex, block_on};
///
/// let counter = Mutex::new(0);
/// block_on(async { *counter.lock().await += 1 });
/// assert_eq!(counter.into_inner(), 1);
/// ```
pub struct Mutex<T: ?Sized> {
    permit: Permits,
    /// The id of the only runtime that has used it, or `UNUSED`, or `SHARED`. A wait for a mutex
    /// that never left one runtime can be part of a certain deadlock.
    home: AtomicU64,
    /// Who took the lock, for the diagnosis of a job that waits for it.
    holder: OnceLock<Arc<Holder>>,
    value: UnsafeCell<T>,
}

const UNUSED: u64 = 0;
const SHARED: u64 = u64::MAX;

// SAFETY: the one permit lets one thread at a time reach the value.
unsafe impl<T: ?Sized + Send> Sync for Mutex<T> {}

/// Access to the value of a [`Mutex`]. Dropping it hands the lock to whoever has waited longest.
#[must_use = "the mutex is unlocked as soon as the guard is dropped"]
pub struct MutexGuard<'a, T: ?Sized> {
    mutex: &'a Mutex<T>,
    /// Sharing the guard shares the value.
    access: PhantomData<&'a mut T>,
}

impl<T> Mutex<T> {
    /// An unlocked mutex.
    pub const fn new(value: T) -> Self {
        Self {
            permit: Permits::new(1),
            home: AtomicU64::new(UNUSED),
            holder: OnceLock::new(),
            value: UnsafeCell::new(value),
        }
    }

    /// Takes the value out.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Locks the mutex, suspending until it is free.
    pub async fn lock(&self) -> MutexGuard<'_, T> {
        self.note_user();
        let mut counted = None;
        let park = |waker: &Waker| self.park(waker, &mut counted);
        self.permit.acquire(Wait::Mutex, park).await;
        self.guard()
    }

    /// Locks the mutex if it is free now.
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.note_user();
        self.permit.try_acquire().then(|| self.guard())
    }

    fn park(&self, waker: &Waker, counted: &mut Option<LockWait>) -> Parked {
        current::with_job(|job| job.host().family().awaited_lock = Some(self.holder().clone()));
        match JobRef::of_waker(waker) {
            Some(job) if job.scheduler().id == self.home.load(SeqCst) => {
                *counted = Some(LockWait::of(&job));
                Parked::Inside(job)
            }
            _ => Parked::open(waker),
        }
    }

    fn holder(&self) -> &Arc<Holder> {
        self.holder.get_or_init(Arc::default)
    }

    fn guard(&self) -> MutexGuard<'_, T> {
        current::with_job(|job| self.holder().set(job.host()));
        MutexGuard {
            mutex: self,
            access: PhantomData,
        }
    }

    fn note_user(&self) {
        let user = current::with_job(|job| job.scheduler().id).unwrap_or(SHARED);
        let next = |home| (home != user).then_some(if home == UNUSED { user } else { SHARED });
        _ = self.home.fetch_update(SeqCst, SeqCst, next);
    }
}

impl<T: ?Sized> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the guard holds the one permit.
        unsafe { &*self.mutex.value.get() }
    }
}

impl<T: ?Sized> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the one permit, and is itself borrowed mutably.
        unsafe { &mut *self.mutex.value.get() }
    }
}

impl<T: ?Sized> Drop for MutexGuard<'_, T> {
    fn drop(&mut self) {
        if let Some(holder) = self.mutex.holder.get() {
            holder.clear();
        }
        self.mutex.permit.release();
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: ?Sized> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutex").finish_non_exhaustive()
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for MutexGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
