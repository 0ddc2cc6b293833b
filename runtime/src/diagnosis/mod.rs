//! Telling a user which job went wrong, and where.

mod deadlock;
mod dump;
mod watchdog;

pub(crate) use deadlock::{Idleness, endless};
pub use dump::{JobTree, JobView, job_tree};
pub use watchdog::Stall;
pub(crate) use watchdog::{Alarm, Watchdog};
