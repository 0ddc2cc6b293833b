//! The last method call on a variable in the frame, which may consume it or only borrow it.
//!
//! | | |
//! | --- | --- |
//! | the source | `response.text()` |
//! | the arm | `if text.takes_self() { .. take().text() } else { .. (*pointer).text() }` |
//! | rustc checks | which of the two it is, from a closure in the check, and then that branch in full |

mod arm;
mod check;
pub mod plan;
