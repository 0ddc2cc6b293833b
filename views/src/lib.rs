//! The views of an `async fn` that `cargo unawait` prints and the playground shows.
//!
//! A test calls [`snapshot`]. That and [`View`] are the crate's stable interface, and the modules
//! change together with the command.
//!
//! Each view turns parsed source into text. None reads a file or starts a program, so all of them
//! run in a browser too, where `snapshot` and [`file`](mod@file) are left out.
//!
//! | module | holds |
//! | --- | --- |
//! | [`file`](mod@file) | a file's text and edition, from the disk |
//! | [`source`] | a parsed file, and the functions in it |
//! | [`facts`] | what rustc says about them, where the command has asked |
//! | [`expansion`], [`explain`], [`graph`], [`layout`], [`walk`] | the views |
//! | [`quiz`] | questions that a walk answers |

pub mod expansion;
pub mod explain;
pub mod facts;
#[cfg(not(target_family = "wasm"))]
pub mod file;
pub mod graph;
pub mod layout;
pub mod quiz;
#[cfg(not(target_family = "wasm"))]
mod snapshot;
pub mod source;
pub mod walk;

#[cfg(not(target_family = "wasm"))]
pub use snapshot::{View, snapshot};
