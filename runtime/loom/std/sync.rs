//! Locks that loom sees. Loom's are made at their first use, so that `new` can be `const`.

use std::ops::{Deref, DerefMut};
pub use std::sync::*;

pub mod atomic {
    pub use loom::sync::atomic::{AtomicBool, AtomicU8};
    pub use std::sync::atomic::*;
}

#[derive(Debug, Default)]
pub struct Mutex<T: ?Sized> {
    turn: OnceLock<loom::sync::Mutex<()>>,
    value: std::sync::Mutex<T>,
}

pub struct MutexGuard<'a, T: ?Sized> {
    value: std::sync::MutexGuard<'a, T>,
    turn: loom::sync::MutexGuard<'a, ()>,
    mutex: &'a Mutex<T>,
}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self {
            turn: OnceLock::new(),
            value: std::sync::Mutex::new(value),
        }
    }

    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        Ok(self.guard(self.turn.get_or_init(Default::default).lock().unwrap()))
    }

    fn guard<'a>(&'a self, turn: loom::sync::MutexGuard<'a, ()>) -> MutexGuard<'a, T> {
        MutexGuard {
            value: self.value.lock().unwrap_or_else(PoisonError::into_inner),
            turn,
            mutex: self,
        }
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

#[derive(Default)]
pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: impl FnMut(&mut T) -> bool,
    ) -> LockResult<MutexGuard<'a, T>> {
        while condition(&mut guard) {
            let MutexGuard { value, turn, mutex } = guard;
            drop(value);
            guard = mutex.guard(self.0.wait(turn).unwrap());
        }
        Ok(guard)
    }

    /// Time stands still, so this never runs out.
    pub fn wait_timeout_while<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        _: std::time::Duration,
        condition: impl FnMut(&mut T) -> bool,
    ) -> LockResult<(MutexGuard<'a, T>, ())> {
        let guard = self.wait_while(guard, condition);
        Ok((guard.unwrap_or_else(PoisonError::into_inner), ()))
    }

    pub fn notify_one(&self) {
        self.0.notify_one();
    }
}
