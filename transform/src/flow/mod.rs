//! The control-flow graph, and the dataflow passes over it.
//!
//! Two passes run to a fixed point: `liveness` backwards and `moves` forwards.

pub mod graph;
pub mod liveness;
pub mod loans;
pub mod moves;

use fixedbitset::FixedBitSet;

/// Adds `more` to `set`, and says whether that changed it.
pub fn merge(set: &mut FixedBitSet, more: &FixedBitSet) -> bool {
    let changes = !more.is_subset(set);
    if changes {
        set.union_with(more);
    }
    changes
}
