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

/// Sends facts along the `edges` until nothing changes, and gives those that arrive at each node.
///
/// `step` turns what arrives at a node into what leaves it. `pick` chooses the next node to work on:
/// the result is the same for any, but it comes soonest in the direction of the flow.
fn fixed_point(
    edges: &[Vec<usize>],
    bits: usize,
    pick: fn(&FixedBitSet) -> Option<usize>,
    step: impl Fn(usize, &mut FixedBitSet),
) -> Vec<FixedBitSet> {
    let mut arriving = vec![FixedBitSet::with_capacity(bits); edges.len()];
    let mut pending = FixedBitSet::from_iter(0..edges.len());
    while let Some(node) = pick(&pending) {
        pending.remove(node);
        let mut facts = arriving[node].clone();
        step(node, &mut facts);
        for &to in &edges[node] {
            pending.set(to, merge(&mut arriving[to], &facts) || pending[to]);
        }
    }
    arriving
}
