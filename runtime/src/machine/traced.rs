//! What the arms call in a build for `cargo unawait trace`, and in no other.
//!
//! All of it is safe. A value is shown only while the arm owns it. For the frame's variables the
//! machine pauses at each label, where the trace reads them as it does at any suspension.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;
use std::task::Poll;

use super::step::{Fallible, Stepped};
use crate::frames::node::Continuation;

/// Hears of the running frame. The trace, a higher layer, implements [`Listen`] for it.
pub(crate) struct Listener;

pub(crate) trait Listen {
    /// The frame has reached a label. True if it is to pause there.
    fn reached() -> bool;
    /// If the frame returns now, it does so from this line.
    fn leaving(line: Option<usize>);
    /// Its await has ended with this output.
    fn gave(output: Value<'_>);
    fn returns(result: Value<'_>);
}

/// As much of a value as its type lets us show.
pub enum Value<'value> {
    /// All of it.
    Debug(&'value dyn Debug),
    /// `Ok`, `Err` or `Some`, and the name of the type inside.
    Variant(&'static str, &'static str),
    /// The name of its type.
    Type(&'static str),
}

/// At a label: whether to suspend. The chain then resumes the frame at once.
pub fn pauses(continuation: &mut Continuation<'_, '_>) -> bool {
    let is_wanted = Listener::reached();
    if is_wanted {
        continuation.pause();
    }
    is_wanted
}

/// `Suspended`, as these arms spell it.
pub fn suspended<S: Spelled>() -> S {
    S::from_step(Poll::Pending)
}

/// Stands around what a `return` or a `?` is given.
pub fn leaving<T>(line: usize, value: T) -> T {
    Listener::leaving(Some(line));
    value
}

/// Stands around a `?`, and so runs only if that did not return.
pub fn stayed<T>(value: T) -> T {
    Listener::leaving(None);
    value
}

/// What the arms return, which can be taken apart and put together again.
pub trait Spelled: Stepped<Self::Result> {
    /// The function's result.
    type Result;

    /// Undoes `Stepped::into_step`.
    fn from_step(step: Poll<Self::Result>) -> Self;
}

impl<T> Spelled for Poll<T> {
    type Result = T;

    fn from_step(step: Self) -> Self {
        step
    }
}

impl<T, E> Spelled for Result<Poll<T>, E> {
    type Result = Result<T, E>;

    fn from_step(step: Poll<Result<T, E>>) -> Self {
        match step {
            Poll::Ready(result) => result.done(),
            Poll::Pending => Ok(Poll::Pending),
        }
    }
}

impl<T> Spelled for Option<Poll<T>> {
    type Result = Option<T>;

    fn from_step(step: Poll<Option<T>>) -> Self {
        match step {
            Poll::Ready(result) => result.done(),
            Poll::Pending => Some(Poll::Pending),
        }
    }
}

/// Stands for the type `S` that the arms return.
pub struct Arms<S>(PhantomData<S>);

impl<S: Spelled> Arms<S> {
    /// rustc learns the type from [`any`](Self::any).
    pub fn unknown() -> Self {
        Arms(PhantomData)
    }

    /// In code that never runs, a value of the type.
    pub fn any(&self) -> S {
        suspended()
    }

    /// Runs the arms, and shows the function's result if they give it.
    pub fn run<P: Print<S::Result>>(self, _: Shown<S::Result, P>, arms: impl FnOnce() -> S) -> S {
        let step = arms().into_step();
        if let Poll::Ready(result) = &step {
            Listener::returns(P::value(result));
        }
        S::from_step(step)
    }
}

/// Stands for a type `T`, and for the printer `P` that fits it best.
pub struct Shown<T, P>(PhantomData<fn() -> T>, PhantomData<P>);

impl<T, P> Clone for Shown<T, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, P> Copy for Shown<T, P> {}

impl<T, P: Print<T>> Shown<T, P> {
    /// rustc learns `T` from the arms, and `P` from [`by`](Self::by).
    pub fn unknown() -> Self {
        Shown(PhantomData, PhantomData)
    }

    /// Shows the output of an await, if it has ended.
    pub fn gave(self, step: Poll<T>) -> Poll<T> {
        if let Poll::Ready(output) = &step {
            Listener::gave(P::value(output));
        }
        step
    }

    /// Begins the search for a printer.
    pub fn choice(self) -> Choice<T, 0> {
        Choice(PhantomData)
    }

    /// Ends it.
    pub fn by(self, _: P) {}
}

/// One way to show a `T`.
pub trait Print<T> {
    /// What can be shown of it.
    fn value(of: &T) -> Value<'_>;
}

/// The printers, best first.
pub struct Printer<const RANK: u8>;

/// Has a method `printer` if the printer of its rank fits `T`. It dereferences to the next rank, so
/// the call finds the first that does.
pub struct Choice<T, const RANK: u8>(PhantomData<T>);

macro_rules! printers {
    ($($rank:literal, $next:literal: [$($generics:tt)*] $type:ty => $value:expr;)*) => {$(
        impl<$($generics)*> Print<$type> for Printer<$rank> {
            fn value(of: &$type) -> Value<'_> {
                let value: fn(&$type) -> Value<'_> = $value;
                value(of)
            }
        }

        impl<$($generics)*> Choice<$type, $rank> {
            /// The printer of this rank.
            pub fn printer(&self) -> Printer<$rank> {
                Printer
            }
        }

        impl<T> Deref for Choice<T, $rank> {
            type Target = Choice<T, $next>;

            fn deref(&self) -> &Self::Target {
                &Choice(PhantomData)
            }
        }
    )*};
}

printers! {
    0, 1: [T: Debug] T => |value| Value::Debug(value);
    1, 2: [T, E] Result<T, E> => |result| match result {
        Ok(_) => Value::Variant("Ok", type_name::<T>()),
        Err(_) => Value::Variant("Err", type_name::<E>()),
    };
    2, 3: [T] Option<T> => |option| match option {
        Some(_) => Value::Variant("Some", type_name::<T>()),
        None => Value::Debug(&None::<()>),
    };
    3, 4: [T] T => |_| Value::Type(type_name::<T>());
}
