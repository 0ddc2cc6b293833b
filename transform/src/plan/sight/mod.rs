//! What inspection may read at each label. A doubt hides a value, and never refuses a program.

mod holds;
mod stale;

use std::collections::HashMap;

use super::crossing::{Crossings, Doubt};
use super::facts::Facts;
use super::modes::Mode;
use super::release::Release;
use crate::flow::liveness::Liveness;
use crate::ir::tree::Block;
use crate::ir::{Role, Use};
use crate::lower::arms::Resumption;
use holds::Holds;
use stale::Staleness;

/// With more variables than this that may hold a `&mut` to one, it counts as lent for certain.
const MOST_HOLDERS: usize = 3;

impl Facts<'_> {
    pub fn note_doubts(
        &self,
        root: &Block,
        arms: &[Resumption],
        modes: &[Mode],
        released: &HashMap<usize, Vec<Release>>,
        crossings: &mut [Crossings],
    ) {
        let (holds, ever) = self.holds(root);
        let (staleness, mut stale) = (Staleness::of(self, root, modes, released), HashMap::new());
        // A macro may throw its arguments away, so a mention there keeps nothing alive.
        let is_outside_macros = |mention: Use| {
            self.usages
                .get(mention)
                .is_some_and(|usage| !usage.around.in_macro)
        };
        let proven = Liveness::counting(self.graph, modes.len(), &is_outside_macros);

        for (label, (crossings, arm)) in crossings.iter_mut().zip(arms).enumerate().skip(1) {
            let (node, awaited) = (
                self.graph.labels[&label],
                arm.from.as_ref().map(|from| from.slot),
            );
            let holders = Vec::from_iter(crossings.kept.iter().map(|kept| kept.var).chain(awaited));
            let mut held = Holds::default();
            holders
                .iter()
                .for_each(|holder| _ = held.add(&holds[holder.0]));
            for kept in &mut crossings.kept {
                let (var, variable) = (kept.var, &self.program[kept.var]);
                if variable.role == Role::View || self.moves.taken(node, var).next().is_some() {
                    kept.doubts = vec![Doubt::Moved];
                    continue;
                }
                // What rustc let the machine move into its slot is not borrowed.
                if modes[var.0] != Mode::Stack {
                    let may_be_unique = !variable.shape.is_closed() && !variable.shape.is_copy();
                    // A `&mut` that is not read again may have been given away for good.
                    let lent = if proven.is_live(node, var) {
                        &held
                    } else {
                        &ever
                    };
                    kept.doubts.extend(
                        (may_be_unique && lent.may_change(var)).then_some(Doubt::Reborrowed),
                    );
                    let is_changeable = variable.mutable || !variable.is_named();
                    let lends = |holds: &Holds| {
                        holds.part.contains(var.0) || is_changeable && holds.unique.contains(var.0)
                    };
                    let holders = Vec::from_iter(
                        holders
                            .iter()
                            .copied()
                            .filter(|holder| lends(&holds[holder.0])),
                    );
                    let is_certain = holders.len() > MOST_HOLDERS
                        || awaited.is_some_and(|slot| holders.contains(&slot));
                    let is_lent = is_changeable && held.unique.contains(var.0);
                    match (is_lent, is_certain) {
                        (true, true) => {
                            kept.doubts = vec![Doubt::Lent];
                            continue;
                        }
                        (true, false) => kept.doubts.extend(holders.into_iter().map(Doubt::LentTo)),
                        (false, true) => kept.doubts.push(Doubt::Stale),
                        (false, false) => kept
                            .doubts
                            .extend(holders.into_iter().map(Doubt::PartLentTo)),
                    }
                    if !proven.is_live(node, var)
                        && ever.part.contains(var.0)
                        && !kept.doubts.contains(&Doubt::Stale)
                    {
                        kept.doubts.push(Doubt::Stale);
                    }
                }
                if !kept.doubts.contains(&Doubt::Stale) {
                    let doubts: &mut HashMap<usize, Vec<Doubt>> = stale
                        .entry(var)
                        .or_insert_with(|| staleness.doubts(var, &holds[var.0]));
                    kept.doubts
                        .extend(doubts.remove(&label).unwrap_or_default());
                }
            }
        }
    }
}
