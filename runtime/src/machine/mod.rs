//! What the code that `#[suspend]` writes is made of. Only generated code calls it.
//!
//! It is no part of the public interface. A file that `cargo unawait expand` wrote belongs to the
//! version that wrote it.
//!
//! # Why it is sound
//!
//! A frame is a struct of [`Slot`]s on the heap, where it never moves. The arms reach it through a
//! shared reference, and each slot through a raw pointer. So rustc checks the borrows of an arm's
//! own variables, but not those of the frame's. The *check* makes up for that: it is the function
//! once more in safe code, with a variable for each slot. It never runs. Each unsafe method here
//! stands for one use of a variable, and is sound because rustc has accepted that use in the check.
//!
//! | an arm has | the check has | so that |
//! | --- | --- | --- |
//! | `frame.x.save(value)` | `x = value` | nothing borrows the old value |
//! | `frame.x.take()` | `moved(x)`, or the user's own move | it is whole, not borrowed, and not used again |
//! | `*frame.x.pointer()` | `x` | it is there, and the borrow conflicts with no other |
//! | `frame.x.clear()` | the end of its scope | nothing that points into it is used again |
//! | a row of the table that shows `x` | `_ = &x`, at that await | inspection may read it |
//! | both ways of a last call | the call | see [`LastCall`] |
//!
//! Four more things hold.
//!
//! - **Nothing in the frame points into an arm's stack.** The frame's types are settled outside the
//!   closure that has the arms, so rustc refuses such a borrow.
//! - **Nothing is dropped twice.** A slot notes that its value has gone before the destructor runs. A
//!   part that is moved out sets a flag, and a [`Replay`] then forgets that part.
//! - **The coroutine has the check's type**, and so the lifetimes and the `Send` of the `async fn`.
//!   The check's result has the type of the function's, so it borrows no more than the signature says.
//! - **Only one party touches a frame.** To poll or drop takes `&mut Coroutine`, and to inspect takes
//!   `&Coroutine`.
//!
//! `docs/architecture.md` lists what all this still takes on trust.

mod awaits;
mod begun;
mod call;
mod captures;
mod checks;
mod data;
mod guards;
mod inference;
mod last_call;
mod late;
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
pub use std::vec;

pub use std::option::Option::{None, Some};
pub use std::result::Result::{Err, Ok};
pub use std::task::Poll as Step;
pub use std::task::Poll::{Pending as Suspended, Ready as Done};

pub use crate::frames::Coroutine;
pub use crate::frames::node::Continuation;
pub use awaits::{Awaited, ForDyn};
pub use call::{Returns, unit_call};

pub use checks::*;
pub use guards::{See, reference};
pub use inference::Same;
pub use last_call::{Either, LastCall, left, right};
pub use late::{PureDeref, late};
pub use leftovers::{closure_in, leaking, pause};
pub use moves::{Parts, Replay, bound, forget_part};
pub use opaque::Ended::Returned;
pub use opaque::{Alias, Ended, Exit, Opaque, alias, requoted, stay};
pub use operators::{Left, borrowed_side, left_side, settled};
pub use slot::{Remains, Scope, Slot, Whole, clear};

pub use sugar::*;

pub use crate::__unawait_verbatim as verbatim;

/// What nearly every machine names.
pub mod basics {
    pub use super::traits::*;
    pub use super::{Awaited, Done, Returns, Slot, Suspended, unit_call};
    pub use crate::machine;
}

/// The traits whose methods a machine calls. Only our own types have them, and they hide no name.
pub mod traits {
    pub use super::awaits::Await as _;
    pub use super::captures::{Captures as _, Shares as _};
    pub use super::checks::Fallback as _;
    pub use super::guards::SeePart as _;
    pub use super::last_call::{Merges as _, MustBeTaken as _};
    pub use super::late::Otherwise as _;
    pub use super::listed::{IfPlain as _, IfShared as _, Listing as _, Printer as _};
    pub use super::operators::Borrows as _;
}

/// Hides a machine from another attribute, whose parser may be too old to read it.
#[doc(hidden)]
#[macro_export]
macro_rules! __unawait_verbatim {
    ($($machine:tt)*) => {{ $($machine)* }};
}
