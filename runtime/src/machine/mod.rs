//! What the code that `#[suspend]` writes is made of. Only generated code calls it.
//!
//! It is no part of the public interface, and changes together with the macro.

mod awaits;
mod checks;
mod moves;
mod opaque;
pub(crate) mod slot;
mod sugar;

pub use std::mem::{drop, forget};
pub use std::ops::ControlFlow::{Break, Continue};
pub use std::option::Option::{None, Some};
// A step is a `Poll`, so that `?` on a `Result` works in a machine just as it is written.
pub use std::task::Poll as Step;
pub use std::task::Poll::{Pending as Suspended, Ready as Done};

pub use crate::frames::Coroutine;
pub use crate::frames::chain::Continuation;
pub use crate::frames::table::Crosses::{Borrowed, Destructor, Live, LiveInUse, Shared};
pub use crate::frames::table::{Crosses, Show, Shown, Table};
pub use awaits::Await;
pub use checks::*;
pub use moves::*;
pub use opaque::{Ended, Exit, Opaque, rest, returned};
pub use slot::{Remains, Scope, Slot, Whole};
pub use sugar::Arm::{Next, This};
pub use sugar::*;

pub use crate::__unawait_verbatim as verbatim;

/// Hides a machine from another attribute, whose parser may be too old to read it.
#[doc(hidden)]
#[macro_export]
macro_rules! __unawait_verbatim {
    ($($machine:tt)*) => {{ $($machine)* }};
}
