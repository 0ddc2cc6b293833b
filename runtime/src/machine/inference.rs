//! Gives a slot the type that rustc has inferred for its variable in a copy of the function.

use super::awaits::Waiting;
use super::checks::Type;
use super::slot::{Remains, Slot};

/// Takes a type out of that copy.
///
/// `Same { ty, ..outer }` has the type of `outer` and takes no field of it. So the `async` block that
/// says this does not capture `outer`, and the coroutine stays as it was.
pub struct Same<T> {
    /// The variable's type.
    pub ty: Type<T>,
}

impl<T> Same<T> {
    /// rustc learns the type from the copy.
    pub const UNKNOWN: Self = Same { ty: Type::UNKNOWN };

    /// Gives back what is awaited, whose output has the type.
    pub fn awaited<F: IntoFuture<Output = T>>(self, future: F) -> F {
        future
    }

    /// The variable's types in two copies.
    pub fn and<U>(&self, _: &Same<U>) -> Type<(T, U)> {
        Type::UNKNOWN
    }
}

impl<T> Type<(T, T)> {
    /// Gives the slot that type.
    pub fn kept_in<R: Remains<T>>(self, _: &Slot<T, R>) {}

    /// Gives it to an awaited future's output.
    pub fn awaited_in(self, _: &Waiting<impl Future<Output = T>>) {}

    /// Gives it to the function's result.
    pub fn given_as(self, _: Type<T>) {}
}
