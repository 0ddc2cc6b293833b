//! A walk through a function's machine, in which the reader plays the scheduler and the world.
//!
//! It computes no values. Wherever a real run would depend on one, it offers the ways on.
//!
//! | module | job |
//! | --- | --- |
//! | `steps` | flattens the transform's lifted function into a list of steps |
//! | `routine` | those steps for one function, and which function an await calls |
//! | `activation` | one call of a routine, with its variables |
//! | `run` | takes the steps, up to the next thing to show |
//! | `moment` | what is shown there |

mod activation;
mod moment;
mod routine;
mod run;
mod steps;

use anyhow::Result;

use crate::source::{Function, Source};
pub use moment::{Awaited, Call, Change, Choice, Frame, Moment, Value};
pub use run::Walk;

/// Where a walk of `function` is after these choices, each a position in [`Moment::choices`].
///
/// It ends at the first choice that is not on offer, as after an edit of the source.
pub fn follow(source: &Source, function: &Function, choices: &[usize]) -> Result<Moment> {
    let mut walk = Walk::new(source, function)?;
    let mut before = None;
    for (taken, &choice) in choices.iter().enumerate() {
        if taken + 1 == choices.len() {
            before = Some(walk.moment());
        }
        if !walk.choose(choice) {
            return Ok(walk.moment());
        }
    }
    let mut moment = walk.moment();
    before.into_iter().for_each(|it| moment.mark_changes(it));
    Ok(moment)
}
