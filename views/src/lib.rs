//! The views of an `async fn` that `cargo unawait` prints and the playground shows.
//!
//! Each turns parsed source into text. None reads a file or starts a program, so all of them run in
//! a browser too. The crate changes together with the command, and promises no stable interface.
//!
//! | module | holds |
//! | --- | --- |
//! | [`source`] | a parsed file, and the functions in it |
//! | [`facts`] | what rustc says about them, where the command has asked |
//! | [`expansion`], [`explain`], [`graph`], [`layout`], [`walk`] | the views |

pub mod expansion;
pub mod explain;
pub mod facts;
pub mod graph;
pub mod layout;
pub mod source;
pub mod walk;
