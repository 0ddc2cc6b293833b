//! `std`, with loom behind the parts through which the runtime's threads meet.
//!
//! Loom sees every lock, thread, thread-local and `UnsafeCell`, and the atomics of one byte, which
//! hold each job's state. Wider atomics are counters, and stay std's: loom's cannot be `static`.

pub use std::*;

pub mod sync;
pub mod thread;

/// As std's, but each of loom's threads has its own value.
#[macro_export]
macro_rules! loom_thread_local {
    ($($(#[$note:meta])* $vis:vis static $name:ident: $type:ty = $init:expr;)*) => {$(
        $(#[$note])*
        $vis static $name: $crate::thread::LocalKey<$type> = $crate::thread::LocalKey::new(|| $init);
    )*};
}

pub use loom_thread_local as thread_local;

pub mod prelude {
    pub mod rust_2024 {
        pub use crate::loom_thread_local as thread_local;
        pub use std::prelude::rust_2024::*;
    }
}

pub mod cell {
    pub use std::cell::*;
    use std::sync::OnceLock;

    /// Each `get` counts as a write, so loom reports any two that nothing puts in order.
    pub struct UnsafeCell<T: ?Sized> {
        accesses: OnceLock<loom::cell::UnsafeCell<()>>,
        value: std::cell::UnsafeCell<T>,
    }

    impl<T> UnsafeCell<T> {
        pub const fn new(value: T) -> Self {
            Self {
                accesses: OnceLock::new(),
                value: std::cell::UnsafeCell::new(value),
            }
        }

        pub fn into_inner(self) -> T {
            self.value.into_inner()
        }
    }

    impl<T: ?Sized> UnsafeCell<T> {
        pub fn get(&self) -> *mut T {
            self.accesses.get_or_init(Default::default).with_mut(|_| ());
            self.value.get()
        }

        pub fn get_mut(&mut self) -> &mut T {
            self.value.get_mut()
        }

        /// # Safety
        /// Unlike std's, this needs a cell that exists.
        pub unsafe fn raw_get(this: *const Self) -> *mut T {
            // SAFETY: `this` points to a cell that exists.
            unsafe { &*this }.get()
        }
    }
}

pub mod time {
    pub use std::time::*;

    std::thread_local! {
        /// All the threads of one model share one thread of the system.
        static CLOCK: std::cell::Cell<Duration> = const { std::cell::Cell::new(Duration::ZERO) };
    }

    /// Time stands still but for this, so that loom can replay a run, and no timeout hides a lost wake-up.
    pub fn advance(time: Duration) {
        CLOCK.set(CLOCK.get() + time);
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Instant(Duration);

    impl Instant {
        pub fn now() -> Self {
            Self(CLOCK.get())
        }

        pub fn elapsed(&self) -> Duration {
            CLOCK.get() - self.0
        }
    }
}
