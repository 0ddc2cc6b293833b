//! Values, functions and futures whose every step is an event in the trace.

use crate::trace::{INSPECTING, coin, event, give_up, more};
use std::fmt::{self, Debug};
use std::ops::{Add, AddAssign};
use std::pin::Pin;
use std::task::{Context, Poll};

/// Reports each use and its drop. It owns memory, so that a checker sees a use after the drop.
pub struct Noisy(Box<Contents>);

/// What a [`Noisy`] keeps on the heap. Its `Debug` is compiled here, where a sanitizer checks it:
/// that of a bare `&i32` would read inside std.
pub struct Contents {
    n: i32,
    /// Whether an [`Exclusive`] borrows the value.
    is_lent: bool,
}

/// Reads what it borrows when it is dropped.
pub struct Guard<'a>(&'a Noisy);

/// A mutable borrow that lasts until it is dropped. Whatever prints the value meanwhile is at fault.
pub struct Exclusive<'a>(&'a mut Noisy);

/// A value that traces call `n`.
pub fn noisy(n: i32) -> Noisy {
    event(format_args!("new {n}"));
    Noisy(Box::new(Contents { n, is_lent: false }))
}

/// The next coin flip.
pub fn flip() -> bool {
    let side = coin();
    event(format_args!("flip {side}"));
    side
}

/// Mostly `Some`.
pub fn maybe(value: Noisy) -> Option<Noisy> {
    (flip() || coin()).then_some(value)
}

/// Mostly `Ok`.
pub fn attempt(value: Noisy) -> Result<Noisy, Noisy> {
    if flip() || coin() {
        Ok(value)
    } else {
        Err(value)
    }
}

/// `Some` for as long as a loop may go on.
pub fn next(value: Noisy) -> Option<Noisy> {
    more().then_some(value)
}

/// An index that every generated collection has.
pub fn at(n: i32) -> usize {
    event(format_args!("at {n}"));
    usize::from(n % 2 != 0)
}

/// Writes a borrowed value to the trace.
pub fn show(value: &dyn Debug) {
    let text = format!("{value:?}");
    event(format_args!("show {text}"));
}

/// Writes a value to the trace and drops it.
pub fn consume(value: impl Debug) {
    show(&value);
}

/// Consumes the second argument and returns the first.
pub fn first<T>(kept: T, other: impl Debug) -> T {
    consume(other);
    kept
}

/// Consumes the first argument and returns the second.
pub fn second<T>(other: impl Debug, kept: T) -> T {
    first(kept, other)
}

/// One of two references, so that the result borrows from both.
pub fn either<'a, T>(left: &'a T, right: &'a T) -> &'a T {
    if flip() { left } else { right }
}

/// Calls `closure`, whose parameter then needs no type.
pub fn apply<T>(n: i32, closure: impl FnOnce(i32) -> T) -> T {
    event(format_args!("apply {n}"));
    closure(n)
}

impl Noisy {
    /// Reads the value.
    pub fn get(&self) -> i32 {
        event(format_args!("get {}", self.0.n));
        self.0.n
    }

    /// A reference into the value's memory on the heap.
    pub fn view(&self) -> &Contents {
        &self.0
    }

    /// Reads `self` after `value` was evaluated, and returns `value`.
    pub fn pass<T>(&self, value: T) -> T {
        self.get();
        value
    }

    /// Borrows the value until the guard is dropped.
    pub fn guard(&self) -> Guard<'_> {
        event(format_args!("guard {}", self.0.n));
        Guard(self)
    }

    /// Borrows the value mutably until the result is dropped.
    pub fn exclusive(&mut self) -> Exclusive<'_> {
        self.0.is_lent = true;
        Exclusive(self)
    }

    /// Changes the value.
    pub fn bump(&mut self, n: i32) -> i32 {
        event(format_args!("bump {} by {n}", self.0.n));
        self.0.n = (self.0.n + n) % 100_000;
        self.0.n
    }

    /// Frees the value's memory, and takes that of `other`.
    pub fn renew(&mut self, other: Noisy) {
        *self = other;
    }

    /// Consumes the value.
    pub fn close(self, n: i32) -> i32 {
        event(format_args!("close {} with {n}", self.0.n));
        self.0.n + n
    }

    /// Consumes both values and returns the first, changed.
    pub fn merge(mut self, other: Noisy) -> Noisy {
        self.bump(other.close(0));
        self
    }

    /// Holds a shared borrow across a suspension.
    pub async fn visit(&self, n: i32) -> i32 {
        let _guard = self.guard();
        later(n).await + self.get()
    }

    /// Holds a mutable borrow across a suspension.
    pub async fn update(&mut self, n: i32) -> i32 {
        let lent = self.exclusive();
        lent.0.bump(later(n).await)
    }

    /// Owns the value across a suspension.
    pub async fn finish(mut self, n: i32) -> Noisy {
        self.update(n).await;
        self
    }
}

impl Debug for Noisy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_lent && INSPECTING.get() {
            give_up("inspection reads a value that is borrowed mutably");
        }
        write!(f, "<{}>", self.get())
    }
}

impl Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", { self.n })
    }
}

impl Add for Noisy {
    type Output = Noisy;

    fn add(self, other: Noisy) -> Noisy {
        self.merge(other)
    }
}

impl AddAssign<i32> for Noisy {
    fn add_assign(&mut self, n: i32) {
        self.bump(n);
    }
}

impl PartialEq for Noisy {
    fn eq(&self, other: &Noisy) -> bool {
        self.get() % 2 == other.get() % 2
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        event(format_args!("drop {}", self.0.n));
    }
}

impl Guard<'_> {
    /// Reads `self` after `value` was evaluated, and returns `value`.
    pub fn pass<T>(&self, value: T) -> T {
        self.0.pass(value)
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        event(format_args!("drop guard of {}", self.0.0.n));
    }
}

impl Drop for Exclusive<'_> {
    fn drop(&mut self) {
        self.0.0.is_lent = false;
        event(format_args!("drop loan of {}", self.0.0.n));
    }
}

/// A future that reports each poll and its drop.
pub struct Later<T> {
    value: Option<T>,
    pending: bool,
    _witness: Witness,
}

struct Witness;

/// Is pending once, and then gives `value`.
pub fn later<T>(value: T) -> Later<T> {
    let mut future = now(value);
    future.pending = true;
    future
}

/// Gives `value` at the first poll.
pub fn now<T>(value: T) -> Later<T> {
    event(format_args!("new future"));
    Later {
        value: Some(value),
        pending: false,
        _witness: Witness,
    }
}

/// Is pending once.
pub fn pause() -> Later<()> {
    later(())
}

// The value is only ever moved out, never pinned.
impl<T> Unpin for Later<T> {}

impl<T> Future for Later<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        event(format_args!("poll"));
        if std::mem::take(&mut self.pending) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Poll::Ready(self.value.take().expect("polled after completion"))
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        event(format_args!("drop future"));
    }
}
