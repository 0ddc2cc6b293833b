//! Ways for rustc to check the macro's guesses. A wrong guess is a compile error.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;

/// Stands where control never arrives. What follows is type-checked, but its borrows are not.
#[cold]
pub fn never() -> ! {
    unreachable!("rustc has checked that the source cannot get here")
}

/// Names a type in code that never runs.
pub fn any<T>() -> T {
    never()
}

/// A value as against a place: `moved(x)` moves `x`, and what is left of it after a method call or
/// a `match` is dropped at the end of the statement.
#[inline(always)]
pub fn moved<T>(value: T) -> T {
    value
}

/// Has rustc check a block that never runs.
pub fn verified(_block: impl Future) -> ! {
    never()
}

/// In such a block, stands for a temporary that is pinned in the frame.
pub fn pinned<T>(_place: &mut T) -> std::pin::Pin<&mut T> {
    never()
}

/// In such a block, stands for `&value` where the value is kept in a temporary.
pub fn lent<T: Is<Temporary>, Temporary>(_value: T, _temporary: &mut Temporary) -> &T {
    never()
}

/// The same for `&mut value`.
pub fn lent_mut<T: Is<Temporary>, Temporary>(_value: T, _temporary: &mut Temporary) -> &mut T {
    never()
}

/// Makes two types the same, but only once rustc has coerced the value.
pub trait Is<T> {}

impl<T> Is<T> for T {}

/// In such a block, starts a `for` loop.
pub fn iterate<I: IntoIterator>(items: I) -> I::IntoIter {
    items.into_iter()
}

/// Compiles if the macro in its argument never ends, as `todo!` and `bail!` usually do not.
pub fn diverges(never: super::sugar::Never) -> ! {
    never
}

/// In such a block, gives that loop's next item.
pub fn next_of<I: Iterator>(iterator: &mut I) -> Option<I::Item> {
    iterator.next()
}

/// In such a block, gives a value of the same type.
pub fn like<T>(_value: &T) -> T {
    never()
}

/// In such a block, gives `value`. The second argument must have been initialised by then.
pub fn first<T, U>(value: T, _after: U) -> T {
    value
}

/// Takes the value of an await that stands where `()` is expected.
#[inline]
pub fn unit((): ()) {}

/// Reads a receiver that is taken to be `Copy` and passed by value.
#[inline]
pub fn copied<T: ByValue>(receiver: &T) -> T {
    *receiver
}

/// A type whose arithmetic, or whose `unwrap`, takes a copy.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took this `{Self}` for a number or an `Option`",
    note = "await the argument into a variable with `let` first"
)]
pub trait ByValue: Copy {}
impl<T: Copy> ByValue for Option<T> {}
impl<T: Copy, E: Copy> ByValue for Result<T, E> {}

macro_rules! by_value {
    ($($type:ty)*) => { $(impl ByValue for $type {})* };
}
by_value!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 std::time::Duration);

/// Keeps rustc from making a constant of a temporary that the machine holds in its frame.
pub fn not_constant<T>(value: T) -> T {
    value
}

/// Compiles if `Some`, `None`, `Ok` and `Err` mean what they usually do.
pub fn standard(_: &[Option<()>], _: &[Result<(), ()>]) {}

/// Gives `value`, and keeps whatever `_before` borrows borrowed until then.
pub fn second<U, T>(_before: U, value: T) -> T {
    value
}

/// A borrow that asks nothing of `T`, not even `Sync`.
pub fn unchanged<T: ?Sized>(_: &T) -> PhantomData<&()> {
    PhantomData
}

/// Compiles if nothing else borrows the variable.
pub fn unborrowed<T>(_: &mut T) {}

/// Compiles if nobody can see a `T` being dropped.
pub fn plain<T: Plain + ?Sized>() {}

/// The same for the type of a value.
pub fn plain_value<T: Plain>(_: &T) {}

/// A type whose drop only frees memory.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took `{Self}` for the standard library's type of that name",
    note = "write the type with its module in front, or give it an alias"
)]
pub trait Plain {}

macro_rules! plain {
    ($([$($parameter:ident),*] $type:ty),*) => { $(impl<$($parameter: Plain),*> Plain for $type {})* };
    ($($type:ty),*) => { $(impl Plain for $type {})* };
}
plain!([T] Vec<T>, [T] VecDeque<T>, [T] Option<T>, [T] Box<T>, [T] HashSet<T>, [T] BTreeSet<T>);
plain!([K, V] HashMap<K, V>, [K, V] BTreeMap<K, V>);
plain!((), String);

/// Gives the receiver of `unwrap` and the like, which the macro takes to consume it.
pub fn consumed<T: Consumed>(value: T) -> T {
    value
}

/// A type whose `unwrap` leaves nothing behind to drop.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took this `{Self}` for an `Option` or a `Result`",
    note = "bind it to a variable with `let` first"
)]
pub trait Consumed {}
impl<T> Consumed for Option<T> {}
impl<T, E> Consumed for Result<T, E> {}
impl<T: ?Sized> Consumed for &T {}
impl<T: ?Sized> Consumed for &mut T {}

/// Shows when a temporary is dropped, which depends on the edition.
pub struct Edition<'a>(pub &'a ());

impl Edition<'_> {
    /// As a block's tail, this may borrow the block's variables only from 2024 on.
    pub fn is_2024(&self) {}

    /// As a block's tail, this outlives the block only before 2024.
    pub fn is_before_2024(&self) -> &Self {
        self
    }

    /// Uses that block's value.
    pub fn check<T>(_: T) {}
}

impl Drop for Edition<'_> {
    fn drop(&mut self) {}
}
