//! What the arms return: `Done` or `Suspended`, inside an `Ok` or the like if the function has a
//! `?`.

use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Poll::{self, Pending, Ready};

/// A result that `?` can return early.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took `{Self}` for a type that `?` can return",
    note = "if it is only called `Result` or `Option`, give it an alias with another name"
)]
pub trait Fallible: Sized {
    /// A type that the same `?` can return, and that has room for `Done` or `Suspended`.
    type Step: Stepped<Result = Self>;
}

/// What the arms return.
pub trait Stepped {
    /// The function's result.
    type Result;

    /// `Done` with that result, or `Suspended`.
    fn into_step(self) -> Poll<Self::Result>;

    /// The other way round.
    fn from_step(step: Poll<Self::Result>) -> Self;
}

impl<T> Stepped for Poll<T> {
    type Result = T;

    #[inline]
    fn into_step(self) -> Self {
        self
    }

    #[inline]
    fn from_step(step: Self) -> Self {
        step
    }
}

/// The step of a function whose own result is a `Poll`, such as `Poll<io::Result<usize>>`.
pub struct Polled<T>(Poll<Poll<T>>);

/// Each row has a result and its step, and then how the step becomes a `Poll` and back.
macro_rules! fallible {
    ($(
        [$($generic:ident),*] $result:ty => $step:ty,
        |$a:ident| $into:expr,
        |$b:ident| $from:expr;
    )*) => {$(
        impl<$($generic),*> Fallible for $result {
            type Step = $step;
        }

        impl<$($generic),*> Stepped for $step {
            type Result = $result;

            #[inline]
            fn into_step(self) -> Poll<$result> {
                let $a = self;
                $into
            }

            #[inline]
            fn from_step($b: Poll<$result>) -> Self {
                $from
            }
        }
    )*};
}

fallible! {
    [T, E] Result<T, E> => Result<Poll<T>, E>,
        |step| step.map_or_else(|error| Ready(Err(error)), |step| step.map(Ok)),
        |step| match step { Ready(result) => result.map(Ready), Pending => Ok(Pending) };
    [T] Option<T> => Option<Poll<T>>,
        |step| step.map_or(Ready(None), |step| step.map(Some)),
        |step| match step { Ready(result) => result.map(Ready), Pending => Some(Pending) };
    [B, C] ControlFlow<B, C> => ControlFlow<B, Poll<C>>,
        |step| match step {
            Break(value) => Ready(Break(value)),
            Continue(step) => step.map(Continue),
        },
        |step| match step {
            Ready(result) => result.map_continue(Ready),
            Pending => Continue(Pending),
        };
    [T, E] Poll<Result<T, E>> => Result<Polled<Result<T, E>>, E>,
        |step| step.map_or_else(|error| Ready(Ready(Err(error))), |step| step.0),
        |step| Ok(Polled(step));
    [T, E] Poll<Option<Result<T, E>>> => Result<Polled<Option<Result<T, E>>>, E>,
        |step| step.map_or_else(|error| Ready(Ready(Some(Err(error)))), |step| step.0),
        |step| Ok(Polled(step));
}
