//! Ways for rustc to check the macro's guesses. A wrong guess is a compile error.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::data::Data;

/// Stands where control never arrives. What follows is type-checked, but its borrows are not.
#[cold]
pub fn never() -> ! {
    unreachable!("rustc has checked that the source cannot get here")
}

/// Names a type in code that never runs.
pub fn any<T>() -> T {
    never()
}

/// The same where the code after it must be checked. rustc would take `any::<Infallible>()` for a
/// dead end, but not `*boxed()`.
pub fn boxed<T>() -> Box<T> {
    never()
}

/// A value as against a place: `moved(x)` moves `x`, even if that is a `&mut`.
#[inline(always)]
pub fn moved<T>(value: T) -> T {
    value
}

/// The result of a call that decides whether the code after it is checked.
///
/// No `Infallible` can exist, so rustc takes a call that returns one for a dead end.
pub trait Gate {
    /// Makes the value, where there is one.
    fn pass() -> Self;
}

impl Gate for () {
    #[inline]
    fn pass() {}
}

impl Gate for Infallible {
    fn pass() -> Self {
        never()
    }
}

/// Stands for a type, and has no bytes.
pub struct Type<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Type<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Type<T> {}

impl<T> Type<T> {
    /// rustc learns the type from the uses.
    pub const UNKNOWN: Self = Type(PhantomData);

    /// That of a variable.
    pub fn of(_: &T) -> Self {
        Type::UNKNOWN
    }

    /// That of a value.
    pub fn from(_: T) -> Self {
        Type::UNKNOWN
    }

    /// A value of the type.
    pub fn any(self) -> T {
        never()
    }

    /// Gives back a value, which must have the type.
    pub fn is(self, value: T) -> T {
        value
    }
}

impl<G: Gate> Type<G> {
    /// See [`Gate`].
    pub fn pass(self) -> G {
        G::pass()
    }
}

#[allow(
    drop_bounds,
    reason = "the question is whether it has an `impl Drop` of its own"
)]
impl<T: Drop> Type<T> {
    /// The `match` would leave a value to drop. This inherent method wins over [`Fallback`].
    pub fn has_no_destructor<Matched: MatchByReference>(self) -> Matched {
        never()
    }
}

impl<T: Copy> Type<T> {
    /// A closure has only a reference to such a field, so it must change nothing on the way there.
    pub fn lent_if_copy(self, field: &T) -> impl Sized {
        unchanged(field)
    }

    /// A place that can be read, and not changed.
    pub fn place(self) -> ReadOnly<T> {
        never()
    }

    /// Such a field may lie in anything.
    pub fn lies_in<Outer>(self, _: Outer) {}
}

/// Has the methods of a [`Type`] again, for the types that the inherent ones are not for. rustc
/// prefers an inherent method wherever its bounds hold.
pub trait Fallback<T>: Sized {
    /// Without an `impl Drop`, nothing is left once all fields of a variant have been moved out.
    fn has_no_destructor(self) -> ! {
        never()
    }

    /// A closure owns a field that is not `Copy`.
    fn lent_if_copy(self, _field: &T) {}

    /// A place that can be changed and emptied.
    fn place(self) -> Box<T> {
        never()
    }

    /// rustc gives the closure all of a `Box` that such a field lies in, and all of anything whose
    /// `Deref` the closure uses. The machine gives it only the field.
    fn lies_in(self, _: impl WithoutDeref) {}

    /// A type that holds a closure is another in each copy of the body, so no slot can have it.
    fn kept_in<S>(self, _slot: &S) {}

    /// Nor can a future.
    fn awaited_in<W>(self, _future: &W) {}

    /// Nor can the result.
    fn given_as<R>(self, _result: R) {}

    /// For a `dyn` whose trait does not imply `Debug`, gives the slot behind a `Deref`. Past that,
    /// each question of the table finds only its last answer.
    #[inline]
    fn if_printable<S>(self, slot: &S) -> ManuallyDrop<&S> {
        ManuallyDrop::new(slot)
    }
}

impl<T> Fallback<T> for Type<T> {}

/// A `Copy` value that the code behind a `*` cannot change.
#[derive(Debug)]
pub struct ReadOnly<T>(T);

impl<T> std::ops::Deref for ReadOnly<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The answer for a type that has no `Deref`.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` cannot let a closure take a field of a `Box` or the like: add `move`"
)]
pub trait WithoutDeref {}

impl WithoutDeref for () {}

/// Gives back a value that a `match` takes apart. The closure asks the question of each enum in it.
pub fn taken_apart<T>(value: T, _never_called: fn(T)) -> T {
    value
}

/// No type has it.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` cannot take apart an enum with an `impl Drop` in a `match` that awaits",
    note = "bind the value with `let`, and match on a reference to it"
)]
pub trait MatchByReference {}

/// In such a block, stands for a temporary that is pinned in the frame.
pub fn pinned<T>(_place: &mut T) -> std::pin::Pin<&mut T> {
    never()
}

/// In such a block, stands for `&value` where the value is kept in a temporary.
///
/// Behind a `*mut`, the temporary's type has exactly the lifetimes of the value's.
pub fn lent<T: Is<Temporary>, Temporary>(_value: T, _type: *mut Temporary, _: &Temporary) -> &T {
    never()
}

/// The same for `&mut value`.
pub fn lent_mut<T: Is<Temporary>, Temporary>(
    _value: T,
    _type: *mut Temporary,
    _: &mut Temporary,
) -> &mut T {
    never()
}

/// Makes two types the same, but only once rustc has read the arguments of a call.
pub trait Is<T> {
    /// The same value.
    fn same(self) -> T;
}

impl<T> Is<T> for T {
    #[inline(always)]
    fn same(self) -> T {
        self
    }
}

/// Keeps the type that is expected of a value from reaching it.
///
/// `show(&lock())` coerces the reference to a `&Rows`. But in an `if`, or as an argument of ours, the
/// guard itself would be coerced to a `Rows`.
#[inline(always)]
pub fn as_is<Value: Is<T>, T: Is<Value>>(value: Value) -> T {
    value.same()
}

/// Compiles if the macro in its argument never ends, as `todo!` and `bail!` usually do not.
pub fn diverges(never: super::sugar::Never) -> ! {
    never
}

/// In such a block, gives an awaited future. It is alive while the second argument borrows each
/// variable that inspection shows there.
pub use first as shown;

/// Compiles if nobody can see which of two variables is dropped first.
#[inline]
pub fn any_order<A, B>(_: &A, _: &B) {
    const {
        assert!(
            !std::mem::needs_drop::<A>() || !std::mem::needs_drop::<B>(),
            "`#[suspend]` cannot see in which order a macro declares two variables: have it give a tuple"
        )
    }
}

/// In such a block, gives a value of the same type.
pub fn like<T>(_value: &T) -> T {
    never()
}

/// In such a block, gives `value`. The second argument must have been initialised by then.
pub fn first<T, U>(value: T, _after: U) -> T {
    value
}

/// Gives `value`, and keeps whatever `_before` borrows borrowed until then.
pub fn second<U, T>(_before: U, value: T) -> T {
    value
}

/// A borrow that lasts until it is dropped, and asks nothing of `T`, not even `Sync`.
pub fn unchanged<T: ?Sized>(_: &T) -> Box<dyn Send + Sync + '_> {
    never()
}

/// Compiles if nobody can see a `T` being dropped.
pub fn plain<T: Data>(_: T) {}

/// Gives the receiver of `unwrap` and the like, which the macro takes to consume it.
pub fn consumed<T: Consumed>(value: T) -> T {
    value
}

/// Gives the receiver of `count` and the like, which consume it if it is an `Iterator`.
pub fn used_up<T: Iterator>(iterator: T) -> T {
    iterator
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

/// A variable that stays borrowed, so that a `move` closure which names it does not compile.
pub struct Stays(pub ());

impl Stays {
    /// That borrow.
    pub fn held(&self) -> Edition<'_> {
        Edition(&self.0)
    }

    /// Gives back an argument of a macro, and names this variable beside it.
    pub fn and<T>(&self, argument: T) -> T {
        argument
    }
}

/// Shows when a temporary is dropped, which depends on the edition.
pub struct Edition<'a>(pub &'a ());

impl Edition<'_> {
    /// As a block's tail, this may borrow the block's variables only from 2024 on.
    pub fn is_2024(&self) {}

    /// As a block's tail, this outlives the block only before 2024.
    pub fn is_before_2024(&self) -> &Self {
        self
    }
}

impl Drop for Edition<'_> {
    fn drop(&mut self) {}
}
