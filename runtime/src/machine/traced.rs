//! What the arms call in a build for `cargo unawait trace`, and in no other.
//!
//! All of it is safe. A value is shown only while the arm owns it. For the frame's variables the
//! machine pauses at each label, where the trace reads them as it does at any suspension.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;
use std::task::Poll;

use super::{checks::Type, step::Stepped};
use crate::frames::node::Continuation;

/// Hears of the running frame. The trace, a higher layer, implements [`Listen`] for it.
pub(crate) struct Listener;

pub(crate) trait Listen {
    /// The frame has reached a label. True if it is to pause there.
    fn reached() -> bool;
    /// If the frame returns now, it does so from this line.
    fn leaving(line: Option<usize>);
    /// Its await has ended with this output.
    fn gave(branch: Option<usize>, output: Value<'_>);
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
pub fn suspended<S: Stepped>() -> S {
    S::from_step(Poll::Pending)
}

/// Stands around what a `return` or a `?` is given. Line 0 takes that back: the `?` did not return.
pub fn leaving<T>(line: usize, value: T) -> T {
    Listener::leaving((line > 0).then_some(line));
    value
}

/// Stands for the type `S` that the arms return, which rustc learns from [`any`](Type::any).
pub type Arms<S> = Type<S>;

impl<T, S: Stepped<Result = T>> Arms<S> {
    /// Runs the arms, and shows the function's result if they give it.
    pub fn run<P: Print<T>>(self, _: Shown<fn() -> T, P>, arms: impl FnOnce() -> S) -> S {
        let step = arms().into_step();
        if let Poll::Ready(result) = &step {
            Listener::returns(P::value(result));
        }
        S::from_step(step)
    }
}

/// Stands for the type `T` that `F` returns, and for the printer `P` that fits it best.
/// rustc learns `T` from the arms, and `P` from its [`choice`](Self::choice).
#[derive(Clone, Copy)]
pub struct Shown<F, P>(pub PhantomData<(F, P)>);

impl<T, P: Print<T>> Shown<fn() -> T, P> {
    /// Shows the output of an await. `branch` is the line of the one that won a `select!`, or else 0.
    pub fn gave(self, branch: usize, output: &T) {
        Listener::gave((branch > 0).then_some(branch), P::value(output));
    }

    /// Begins the search for a printer.
    pub fn choice(self) -> Choice<T, 0> {
        Choice(PhantomData)
    }
}

/// One way to show a `T`.
pub trait Print<T> {
    /// What can be shown of it.
    fn value(of: &T) -> Value<'_>;
}

/// The printers, best first.
#[derive(Clone, Copy)]
pub struct Printer<const RANK: u8>;

/// Has a method `settle` if the printer of its rank fits `T`. It dereferences to the next rank, so
/// the call finds the first that does.
pub struct Choice<T, const RANK: u8>(PhantomData<T>);

macro_rules! printers {
    ($($rank:literal, $next:literal: [$($generics:tt)*] $type:ty => $value:expr;)*) => {$(
        impl<$($generics)*> Print<$type> for Printer<$rank> {
            fn value(of: &$type) -> Value<'_> {
                ($value as fn(&$type) -> Value<'_>)(of)
            }
        }

        impl<$($generics)*> Choice<$type, $rank> {
            /// Tells rustc that the printer is the one of this rank.
            pub fn settle(&self, _: Shown<fn() -> $type, Printer<$rank>>) {}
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
