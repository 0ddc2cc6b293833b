//! Moves of a part of a variable in the frame: by a field, by a pattern, or by `..base`.
//!
//! | | |
//! | --- | --- |
//! | the source | `ship(cart.items).await` |
//! | the arm | `ship(frame.cart.take_part(0, &raw const (*cart).items))`, which sets flag 0 |
//! | the replay | `if gone.has(0) { forget(whole.items) }`, after which rustc drops the rest of `whole` |
//! | rustc checks | the user's own move, that the replay can repeat it, and that a field which is simply assigned has a value |

mod arm;
mod check;
pub mod plan;
pub mod replay;
