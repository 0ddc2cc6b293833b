//! What inspection may read at each label. A doubt hides a value, and never refuses a program.

mod holds;
mod stale;

use std::collections::HashMap;

use super::crossing::{Crossings, Doubt};
use super::facts::Facts;
use super::modes::Mode;
use super::release::Release;
use crate::flow::graph::Event;
use crate::flow::liveness::Liveness;
use crate::ir::tree::Block;
use crate::ir::{Role, Use, Var};
use crate::lower::arms::Resumption;
use holds::{Holdings, Holds};
use stale::Staleness;

/// With more variables than this that may hold a `&mut` to one, it counts as lent for certain.
const MOST_HOLDERS: usize = 3;

/// What crosses one label, and what that may hold there.
struct Holders<'a> {
    kept: Vec<Var>,
    awaited: Option<Var>,
    together: Holds,
    holdings: &'a Holdings<'a>,
}

impl Facts<'_> {
    pub fn note_doubts(
        &self,
        root: &Block,
        arms: &[Resumption],
        modes: &[Mode],
        released: &HashMap<usize, Vec<Release>>,
        crossings: &mut [Crossings],
    ) {
        let (mut holdings, mut staleness) = (
            Holdings::new(self.program),
            Staleness::new(self, root, modes, released),
        );
        // A macro may throw its arguments away, so a mention there keeps nothing alive.
        let is_outside_macros = |mention: Use| {
            self.usages
                .get(mention)
                .is_some_and(|usage| !usage.around.in_macro)
        };
        let proven = Liveness::counting(self.graph, modes.len(), &is_outside_macros);

        let mut nodes = self.graph.nodes.iter().enumerate().peekable();
        let stretches = self.stretches(root, &self.last_receivers(modes));
        for (stretch, position) in stretches
            .iter()
            .flat_map(|stretch| (0..stretch.len()).map(move |position| (stretch, position)))
        {
            if position == 0 {
                holdings.settle(stretch);
            }
            let (step, start) = (
                &stretch[position],
                nodes.peek().map_or(0, |(node, _)| *node),
            );
            holdings.pass(step);
            staleness.doubt_values(holdings.left_dangling(step, modes), start..step.end + 1);
            while let Some((node, at)) = nodes.next_if(|(node, _)| *node <= step.end) {
                staleness.note(node..step.end + 1, &step.finished, &holdings);
                let Event::Label(label @ 1..) = at.event else {
                    continue;
                };
                let kept = Vec::from_iter(crossings[label].kept.iter().map(|kept| kept.var));
                let (awaited, mut together) = (
                    arms[label].from.as_ref().map(|from| from.slot),
                    Holds::default(),
                );
                kept.iter()
                    .chain(&awaited)
                    .for_each(|holder| _ = together.add(&holdings.of[holder.0]));
                let holders = Holders {
                    kept,
                    awaited,
                    together,
                    holdings: &holdings,
                };
                for kept in &mut crossings[label].kept {
                    let var = kept.var;
                    kept.doubts = match modes[var.0] {
                        _ if self.program[var].role == Role::View
                            || self.moves.taken(node, var).next().is_some() =>
                        {
                            vec![Doubt::Moved]
                        }
                        // What rustc let the machine move into its slot is not borrowed.
                        Mode::Stack => Vec::new(),
                        _ => self.loans_of(var, &holders, proven.is_live(node, var)),
                    };
                }
            }
        }

        let mut stale = HashMap::new();
        for (label, crossings) in crossings.iter_mut().enumerate().skip(1) {
            for kept in &mut crossings.kept {
                let by_label = stale
                    .entry(kept.var)
                    .or_insert_with(|| staleness.doubts(kept.var));
                kept.doubts
                    .extend(by_label.remove(&label).unwrap_or_default());
                without_weaker(&mut kept.doubts);
            }
        }
    }

    /// Who may have a `&mut` to the variable, or through it.
    fn loans_of(&self, var: Var, holders: &Holders, is_live: bool) -> Vec<Doubt> {
        let (variable, mut doubts) = (&self.program[var], Vec::new());
        // A `&mut` that is not read again may have been given away for good.
        let lent = if is_live {
            &holders.together
        } else {
            &holders.holdings.ever
        };
        let may_be_unique = !variable.shape.is_closed() && !variable.shape.is_copy();
        doubts.extend((may_be_unique && lent.may_change(var)).then_some(Doubt::Reborrowed));
        doubts.extend((!is_live && lent.part.contains(var.0)).then_some(Doubt::Stale));

        let is_lent =
            (variable.mutable || !variable.is_named()) && holders.together.unique.contains(var.0);
        if !is_lent && !holders.together.part.contains(var.0) {
            return doubts;
        }
        let holds_it = |holder: &Var| {
            let holds = &holders.holdings.of[holder.0];
            holds.part.contains(var.0) || is_lent && holds.unique.contains(var.0)
        };
        let named = Vec::from_iter(holders.kept.iter().copied().filter(holds_it));
        match (
            is_lent,
            named.len() > MOST_HOLDERS || holders.awaited.iter().any(holds_it),
        ) {
            (true, true) => doubts.push(Doubt::Lent),
            (true, false) => doubts.extend(named.into_iter().map(Doubt::LentTo)),
            (false, true) => doubts.push(Doubt::Stale),
            (false, false) => doubts.extend(named.into_iter().map(Doubt::PartLentTo)),
        }
        doubts
    }
}

/// Leaves out the doubts that hide no more than another does.
fn without_weaker(doubts: &mut Vec<Doubt>) {
    if let Some(&always) = doubts
        .iter()
        .find(|doubt| matches!(doubt, Doubt::Moved | Doubt::Lent))
    {
        *doubts = vec![always];
    } else if doubts.contains(&Doubt::Stale) {
        doubts.retain(|doubt| matches!(doubt, Doubt::LentTo(_)));
        doubts.push(Doubt::Stale);
    }
}
