//! What crosses each suspension point and why, and what that costs.
//!
//! `subject` holds what is known of each body. The modules that find notes read that, `explanation`
//! calls them all, and `text`, `summary` and `json` print the result.

mod blocking;
mod calls;
mod compare;
mod crossings;
mod dropped;
mod explanation;
mod guards;
mod held;
pub mod json;
mod lingering;
mod note;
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
pub use note::{Note, Topic, listed};
pub use subject::{Subject, Subjects};
