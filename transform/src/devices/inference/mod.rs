//! A variable whose type rustc takes from the first use that it reads.
//!
//! ```text
//! let mut best = None;
//! if first { pause().await; best = Some(&text); } else { show_str(best.unwrap()); }
//! ```
//!
//! Here `best` is an `Option<&String>`. But an arm ends at the await, so the machine has the `else`
//! first, where `best` would become an `Option<&str>`. rustc is asked whether the variable's slot has
//! the type that the variable has in the check.

pub mod check;
pub mod plan;
