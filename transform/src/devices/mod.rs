//! What a machine needs beyond the plain path. Half of all real functions need only `inspection`.
//!
//! | the source has | device |
//! | --- | --- |
//! | `response.text().await`, and no later use of `response` | [`last_call`] |
//! | `ship(cart.items).await`, or a pattern that takes a variable apart | [`parts`] |
//! | a closure or an `async` block that names a variable of the frame | [`closures`] |
//! | a macro that the attribute does not know | [`macros`] |
//! | `let mut best = None;`, and uses of it in two branches of which the first awaits | [`inference`] |
//! | anything that a snapshot can show | [`inspection`] |
//!
//! In each, `plan.rs` decides, `arm.rs` prints what runs, and `check.rs` prints what rustc checks.
//! The files that decide are in the layer of `plan`, and those that print in the layer of `emit`.
//!
//! A guard that awaits and the order of `+=` need no decision here: `lower` writes them as plain
//! steps.

pub mod closures;
pub mod inference;
pub mod inspection;
pub mod last_call;
pub mod macros;
pub mod parts;
