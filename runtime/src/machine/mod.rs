//! What the code that `#[suspend]` writes is made of. Only generated code calls it.
//!
//! It is no part of the public interface. A file that `cargo unawait expand` wrote belongs to the
//! version that wrote it.

mod arguments;
mod awaits;
mod begun;
mod call;
mod captures;
mod checks;
mod guards;
mod last_call;
mod leftovers;
mod listed;
mod moves;
mod opaque;
mod operators;
mod rows;
mod slot;
mod step;
mod sugar;
pub mod traced;

pub use std::mem::{drop, forget};
pub use std::ops::ControlFlow::{Break, Continue};
pub use std::option::Option::{None, Some};
pub use std::result::Result::{Err, Ok};
pub use std::task::Poll as Step;
pub use std::task::Poll::{Pending as Suspended, Ready as Done};

pub use crate::frames::Coroutine;
pub use crate::frames::node::Continuation;
pub use awaits::{Await, Awaited};
pub use call::{Returns, unit_call};

pub use captures::{Captures, Shares, Unboxed};
pub use checks::*;
pub use guards::{See, SeePart, Seen};
pub use last_call::{Either, LastCall, left, right};
pub use leftovers::{closure_in, pause};
pub use moves::{Parts, Replay, bound, forget_part, leaking};
pub use opaque::Ended::Returned;
pub use opaque::{Alias, Ended, Exit, Opaque, requoted, returned, stay};
pub use operators::{Borrows, Left, Overloaded, left_side, settled, unordered};
pub use slot::{Remains, Scope, Slot, Whole, clear};

pub use sugar::*;

pub use crate::__unawait_verbatim as verbatim;

/// What nearly every machine names.
pub mod basics {
    pub use super::{Await as _, Awaited, Done, Returns, Slot, Suspended, unit_call};
    pub use crate::machine;
}

/// Hides a machine from another attribute, whose parser may be too old to read it.
#[doc(hidden)]
#[macro_export]
macro_rules! __unawait_verbatim {
    ($($machine:tt)*) => {{ $($machine)* }};
}
