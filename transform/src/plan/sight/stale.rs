//! Where a variable may point to something that has gone or changed.
//!
//! rustc rules that out only for a variable that is read later. A later read in the source proves
//! nothing: a macro may throw it away, or it may stand after `exit(1);`. An earlier use has run, so
//! the variable was good then. It stays good until something happens to what it points to.

use std::collections::{HashMap, HashSet};

use super::holds::Holds;
use crate::flow::graph::Event;
use crate::ir::tree::{Block, Nested, Statement, Target};
use crate::ir::usage::How;
use crate::ir::{Role, Shape, Var};
use crate::plan::crossing::Doubt;
use crate::plan::facts::Facts;
use crate::plan::modes::Mode;
use crate::plan::release::Release;

/// More doubts than this about one variable become a single `Stale`, which keeps the table short.
const MOST_OWNERS: usize = 2;

/// What a node of the graph may do to those who point to a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Harm {
    /// Its scope ends, or it is assigned. What it pointed to is untouched.
    Ends,
    /// It is read, which ends a `&mut` to it.
    Read,
    /// It is used whole and is not `mut`, as in `log.clear()`. That is harmless unless it is a `&mut`.
    IfUnique,
    Changes,
}

pub struct Staleness<'a> {
    facts: &'a Facts<'a>,
    modes: &'a [Mode],
    /// By variable, each with its node.
    harms: Vec<Vec<(usize, Harm)>>,
    /// In `x = { let y = ..; wait().await; &y }`, the block's value is stale from the start.
    block_values: HashSet<Var>,
}

impl<'a> Staleness<'a> {
    pub fn of(
        facts: &'a Facts<'a>,
        root: &Block,
        modes: &'a [Mode],
        released: &HashMap<usize, Vec<Release>>,
    ) -> Staleness<'a> {
        let (graph, mut harms) = (facts.graph, vec![Vec::new(); modes.len()]);
        for (node, event) in graph.nodes.iter().map(|node| &node.event).enumerate() {
            if let Some((var, harm)) = harm(facts, event) {
                harms[var.0].push((node, harm));
            }
        }
        for (label, releases) in released {
            releases
                .iter()
                .for_each(|it| harms[it.var.0].push((graph.labels[label], Harm::Changes)));
        }
        let mut block_values = HashSet::new();
        root.each(&mut |statement| {
            if let Statement::Nested(Nested {
                target: Target::Let(var),
                ..
            }) = statement
            {
                block_values.extend((!facts.program[*var].is_named()).then_some(*var));
            }
        });
        Staleness {
            facts,
            modes,
            harms,
            block_values,
        }
    }

    /// The doubts about the variable, by label.
    pub fn doubts(&self, var: Var, holds: &Holds) -> HashMap<usize, Vec<Doubt>> {
        let (program, mut certain, mut owners) = (self.facts.program, Vec::new(), Vec::new());
        // rustc itself keeps the frame from pointing into the stack.
        for source in holds
            .sources()
            .filter(|source| matches!(self.modes[source.0], Mode::InPlace | Mode::Copied))
        {
            let is_inside =
                holds.inside.contains(source.0) && self.modes[source.0] == Mode::InPlace;
            let mut if_unique = Vec::new();
            for &(node, harm) in &self.harms[source.0] {
                match harm {
                    Harm::Changes if is_inside || !program[source].shape.is_copy() => {
                        certain.push(node)
                    }
                    Harm::Ends if is_inside => certain.push(node),
                    Harm::Read if holds.unique.contains(source.0) && program[source].mutable => {
                        certain.push(node)
                    }
                    Harm::IfUnique => if_unique.push(node),
                    _ => {}
                }
            }
            owners.extend((!if_unique.is_empty()).then_some((source, if_unique)));
        }
        if owners.len() > MOST_OWNERS {
            certain.extend(owners.drain(..).flat_map(|(_, nodes)| nodes));
        }
        let mut doubts: HashMap<usize, Vec<Doubt>> = HashMap::new();
        for (owner, nodes) in owners {
            self.labels_after(var, nodes)
                .for_each(|label| doubts.entry(label).or_default().push(Doubt::Behind(owner)));
        }
        doubts.extend(
            self.labels_after(var, certain)
                .map(|label| (label, vec![Doubt::Stale])),
        );
        doubts
    }

    /// The labels that control can reach from these nodes with no proof that the variable is good.
    fn labels_after(&self, var: Var, mut pending: Vec<usize>) -> impl Iterator<Item = usize> {
        let nodes = &self.facts.graph.nodes;
        let mut seen: HashSet<usize> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            let next = nodes[node]
                .next
                .iter()
                .filter(|&&next| !self.proves(var, &nodes[next].event));
            pending.extend(next.filter(|&&next| seen.insert(next)));
        }
        seen.into_iter().filter_map(|node| match nodes[node].event {
            Event::Label(label) => Some(label),
            _ => None,
        })
    }

    /// Whether rustc accepts the event only if all that the variable points to is there.
    fn proves(&self, var: Var, event: &Event) -> bool {
        let mention = match event {
            Event::Define(defined) => return *defined == var && !self.block_values.contains(&var),
            Event::Write(mention, _) | Event::Read(mention, _) => *mention,
            Event::Site(site) => self.facts.graph.sites[*site].mention,
            _ => return false,
        };
        mention.var == var
            && self.facts.usages.get(mention).is_some_and(|usage| {
                let is_stored = matches!(event, Event::Write(_, path) if path.is_empty());
                !usage.around.in_macro
                    && usage.around.closures == 0
                    && (is_stored
                        || matches!(
                            usage.how,
                            How::Value | How::Shared | How::Receiver(_) | How::Updated
                        )
                        || self.facts.program[var].role == Role::Temporary)
            })
    }
}

fn harm(facts: &Facts, event: &Event) -> Option<(Var, Harm)> {
    let (mention, may_move) = match event {
        Event::Reset(var) => return Some((*var, Harm::Ends)),
        Event::Write(mention, path) if path.is_empty() => return Some((mention.var, Harm::Ends)),
        Event::Write(mention, _) => return Some((mention.var, Harm::Changes)),
        Event::Read(mention, _) => (*mention, false),
        Event::Site(site) => (facts.graph.sites[*site].mention, facts.moving[*site]),
        _ => return None,
    };
    let variable = &facts.program[mention.var];
    let is_firm = variable.is_named() && !variable.mutable;
    // One event stands for all the uses in a closure.
    let harm = match facts
        .usages
        .get(mention)
        .filter(|usage| usage.around.closures == 0)
    {
        _ if is_firm && variable.shape.is_copy() => Harm::Read,
        Some(usage) if facts.only_reads(usage) => Harm::Read,
        Some(usage)
            if is_firm
                && !may_move
                && usage.place.is_whole()
                && matches!(usage.how, How::Receiver(_)) =>
        {
            match variable.shape {
                Shape::Unique(_) => Harm::Changes,
                _ if variable.shape.is_closed() => Harm::Read,
                _ => Harm::IfUnique,
            }
        }
        _ => Harm::Changes,
    };
    Some((mention.var, harm))
}
