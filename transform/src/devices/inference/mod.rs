//! A variable whose type rustc takes from the first use that it reads.
//!
//! ```text
//! let mut best = None;
//! if first { pause().await; best = Some(&text); } else { show_str(best.unwrap()); }
//! ```
//!
//! Here `best` is an `Option<&String>`. But an arm ends at the await, so the machine has the `else`
//! first, where `best` would become an `Option<&str>`. So rustc first reads a copy of the function,
//! and each slot gets the type that its variable has there.

pub mod check;
pub mod plan;
