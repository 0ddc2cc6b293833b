//! What crosses each suspension point and why, and what that costs.
//!
//! `subject` holds what is known of each body. `calls` tells who calls whom, and `effects` carries
//! what a function does up to its callers. The modules that find notes read those, `explanation` calls
//! them all, and `text`, `summary` and `json` print the result.

mod blocking;
mod calls;
mod compare;
mod crossings;
mod dropped;
mod effects;
mod explanation;
mod gate;
mod guards;
mod held;
pub mod json;
mod lingering;
mod locks;
mod names;
mod note;
mod origins;
mod races;
mod received;
mod send;
mod size;
mod subject;
#[cfg(feature = "clap")]
pub mod summary;
mod temporaries;
pub mod text;

pub use explanation::{Explanation, all};
pub use gate::{Gate, Remark};
pub use note::{Caller, Note, Topic, listed};
pub use subject::{Subject, Subjects};
