//! Asks whether rustc has inferred one type for a variable in the check and for its slot.

use super::checks::Type;
use super::slot::{Remains, Slot};

/// Takes a type out of the check.
///
/// `Same { ty, ..outer }` has the type of `outer` and takes no field of it. So the `async` block that
/// says this does not capture `outer`, and the coroutine stays as it was.
pub struct Same<T> {
    /// The variable's type.
    pub ty: Type<T>,
}

impl<T> Same<T> {
    /// rustc learns the type from the check.
    pub const UNKNOWN: Self = Same { ty: Type::UNKNOWN };

    /// The variable's types in two copies of the check.
    pub fn and<U>(&self, _: &Same<U>) -> Type<(T, U)> {
        Type::UNKNOWN
    }
}

impl<T> Type<(T, T)> {
    /// Compiles if the slot has that type too.
    pub fn kept_in<U: InferredAs<T>, R: Remains<U>>(self, _: &Slot<U, R>) {}
}

/// Holds between a type and itself.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` would take this variable for a `{Self}`, and rustc for a `{T}`",
    note = "give its `let` a type"
)]
pub trait InferredAs<T> {}

impl<T> InferredAs<T> for T {}
