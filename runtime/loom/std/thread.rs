//! Loom's threads, with the methods of std's that the runtime uses.

use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomData;
use std::sync::Arc;
pub use std::thread::*;
use std::time::Duration;
use std::{fmt, io};

pub use loom::thread::{AccessError, ThreadId, yield_now};

use crate::sync::{Condvar, Mutex};

/// Loom's own stacks are too small for a scheduler that is not optimised.
const STACK_WORDS: usize = 1 << 14;

/// Parking is made of a lock, because loom's `unpark` also ends a wait for a mutex or a join.
#[derive(Clone)]
pub struct Thread(loom::thread::Thread, Arc<(Mutex<bool>, Condvar)>);

impl Thread {
    pub fn id(&self) -> ThreadId {
        self.0.id()
    }

    pub fn name(&self) -> Option<&str> {
        self.0.name()
    }

    pub fn unpark(&self) {
        let (token, signal) = &*self.1;
        let mut token = token.lock().unwrap();
        *token = true;
        signal.notify_one();
    }
}

impl fmt::Debug for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub fn current() -> Thread {
    static CURRENT: LocalKey<OnceCell<Thread>> = LocalKey::new(OnceCell::new);
    let new = || Thread(loom::thread::current(), Arc::default());
    CURRENT.with(|current| current.get_or_init(new).clone())
}

pub fn park() {
    let (token, signal) = &*current().1;
    let token = signal.wait_while(token.lock().unwrap(), |token| !*token);
    *token.unwrap() = false;
}

/// Time stands still, so this never runs out.
pub fn park_timeout(_: Duration) {
    park();
}

pub fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    Builder::new().spawn(body).unwrap()
}

pub struct Builder(loom::thread::Builder);

impl Builder {
    #[expect(clippy::new_without_default, reason = "std's has none")]
    pub fn new() -> Self {
        Self(loom::thread::Builder::new().stack_size(STACK_WORDS))
    }

    pub fn name(self, name: String) -> Self {
        Self(self.0.name(name))
    }

    pub fn spawn<T: Send + 'static>(
        self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<JoinHandle<T>> {
        self.0.spawn(body).map(JoinHandle)
    }
}

pub struct JoinHandle<T>(loom::thread::JoinHandle<T>);

impl<T> JoinHandle<T> {
    pub fn join(self) -> Result<T> {
        self.0.join()
    }

    /// Loom cannot tell, and "not yet" is always a possible answer.
    pub fn is_finished(&self) -> bool {
        false
    }
}

pub struct LocalKey<T>(loom::thread::LocalKey<T>);

impl<T: 'static> LocalKey<T> {
    pub const fn new(init: fn() -> T) -> Self {
        let _p = PhantomData;
        Self(loom::thread::LocalKey { init, _p })
    }

    pub fn with<R>(&'static self, look: impl FnOnce(&T) -> R) -> R {
        self.0.with(look)
    }

    pub fn try_with<R>(
        &'static self,
        look: impl FnOnce(&T) -> R,
    ) -> std::result::Result<R, AccessError> {
        self.0.try_with(look)
    }
}

impl<T: 'static> LocalKey<Cell<T>> {
    pub fn get(&'static self) -> T
    where
        T: Copy,
    {
        self.with(Cell::get)
    }

    pub fn set(&'static self, value: T) {
        self.replace(value);
    }

    pub fn replace(&'static self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }

    pub fn take(&'static self) -> T
    where
        T: Default,
    {
        self.with(Cell::take)
    }
}

impl<T: 'static> LocalKey<RefCell<T>> {
    pub fn with_borrow<R>(&'static self, look: impl FnOnce(&T) -> R) -> R {
        self.with(|cell| look(&cell.borrow()))
    }

    pub fn with_borrow_mut<R>(&'static self, change: impl FnOnce(&mut T) -> R) -> R {
        self.with(|cell| change(&mut cell.borrow_mut()))
    }

    pub fn set(&'static self, value: T) {
        self.replace(value);
    }

    pub fn replace(&'static self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }

    pub fn take(&'static self) -> T
    where
        T: Default,
    {
        self.with(RefCell::take)
    }
}
