//! Closures and `async` blocks that capture variables of the frame.
//!
//! | | |
//! | --- | --- |
//! | the source | `users.map(\|user\| greet(&prefix, user))` |
//! | the arm | `users.map({ let prefix = &*frame.prefix.pointer(); \|user\| greet(&*prefix, user) })` |
//! | rustc checks | the user's own closure, made to capture just what the machine gives it |
//!
//! A closure may outlive the arm that makes it, so it gets references into the frame, or the
//! values.

mod arm;
mod borrowing;
mod check;
pub mod find;
mod named;
pub mod plan;
pub mod ways;
