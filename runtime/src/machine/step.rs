//! What the arms return: `Done` or `Suspended`, inside an `Ok` or a `Some` if the function has a `?`.

use std::task::Poll;

/// A result that `?` can return early.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took `{Self}` for a `Result` or an `Option`, by its name",
    note = "give the type an alias with another name"
)]
pub trait Fallible: Sized {
    /// The same, with `Done` or `Suspended` in place of the value.
    type Step;

    /// Puts the value in a `Done`.
    fn done(self) -> Self::Step;
}

impl<T, E> Fallible for Result<T, E> {
    type Step = Result<Poll<T>, E>;

    #[inline]
    fn done(self) -> Self::Step {
        self.map(Poll::Ready)
    }
}

impl<T> Fallible for Option<T> {
    type Step = Option<Poll<T>>;

    #[inline]
    fn done(self) -> Self::Step {
        self.map(Poll::Ready)
    }
}

/// What the arms return.
pub trait Stepped<T> {
    /// `Done` with the function's result, or `Suspended`.
    fn into_step(self) -> Poll<T>;
}

impl<T> Stepped<T> for Poll<T> {
    #[inline]
    fn into_step(self) -> Poll<T> {
        self
    }
}

impl<T, E> Stepped<Result<T, E>> for Result<Poll<T>, E> {
    #[inline]
    fn into_step(self) -> Poll<Result<T, E>> {
        self.map_or_else(|error| Poll::Ready(Err(error)), |step| step.map(Ok))
    }
}

impl<T> Stepped<Option<T>> for Option<Poll<T>> {
    #[inline]
    fn into_step(self) -> Poll<Option<T>> {
        self.map_or(Poll::Ready(None), |step| step.map(Some))
    }
}
