//! A macro whose expansion is unknown. It may await, return or jump, and its tokens cannot be
//! rewritten.
//!
//! | | |
//! | --- | --- |
//! | the source | `retry!(send(job))` |
//! | the arm | `frame.retry.run(\|exit\| async move { let job = frame.job.take(); exit.done(retry!(send(job))).await })` |
//! | rustc checks | `job = moved(job); retry!(send(job))`, so nothing borrows what the block takes |

pub mod arm;
mod check;
pub mod plan;
