//! Where a variable may point to something that has gone or changed.
//!
//! rustc rules that out only for a variable that is read later. A later read in the source proves
//! nothing: a macro may throw it away, or it may stand after `exit(1);`. An earlier use has run, so
//! the variable was good then. It stays good until something happens to what it points to.

use std::collections::{BTreeMap, HashMap, HashSet};

use std::ops::Range;

use super::holds::{Holdings, Holds};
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
    released: &'a HashMap<usize, Vec<Release>>,
    /// For each variable, the nodes that may harm what it points to. With an owner, they do so only
    /// if that is a `&mut`.
    harmed: Vec<BTreeMap<Option<Var>, Vec<usize>>>,
    /// In `x = { let y = ..; wait().await; &y }`, the block's value is stale from the start.
    born_stale: HashSet<Var>,
}

impl<'a> Staleness<'a> {
    pub fn new(
        facts: &'a Facts<'a>,
        root: &Block,
        modes: &'a [Mode],
        released: &'a HashMap<usize, Vec<Release>>,
    ) -> Staleness<'a> {
        let mut born_stale = HashSet::new();
        root.each(&mut |statement| {
            if let Statement::Nested(Nested {
                target: Target::Let(var),
                ..
            }) = statement
            {
                born_stale.extend((!facts.program[*var].is_named()).then_some(*var));
            }
        });
        Staleness {
            facts,
            modes,
            released,
            harmed: vec![BTreeMap::new(); modes.len()],
            born_stale,
        }
    }

    /// Notes variables that the statement with these nodes may leave dangling.
    pub fn doubt_values(&mut self, vars: Vec<Var>, nodes: Range<usize>) {
        for var in vars {
            self.born_stale.insert(var);
            let harmed = self.harmed[var.0].entry(None).or_default();
            harmed.extend(nodes.start.saturating_sub(1)..nodes.end);
        }
    }

    /// Notes whom the first of the nodes harms. The others are the rest of its statement, which
    /// makes the calls that were begun on the `finished` variables.
    pub fn note(&mut self, nodes: Range<usize>, finished: &[Var], holdings: &Holdings) {
        let node = nodes.start;
        let event = &self.facts.graph.nodes[node].event;
        let released = match event {
            Event::Label(label) => self.released.get(label).map_or(&[][..], Vec::as_slice),
            _ => &[],
        };
        let harms = (released.iter().map(|release| release.var))
            .chain(finished.iter().copied())
            .map(|var| (var, Harm::Changes));
        for (source, harm) in harms.chain(harm(self.facts, event)) {
            let (variable, mode) = (&self.facts.program[source], self.modes[source.0]);
            // rustc itself keeps the frame from pointing into the stack, but not from pointing
            // where a `&mut` on the stack does.
            let is_framed = matches!(mode, Mode::InPlace | Mode::Copied);
            let is_unique = matches!(variable.shape, Shape::Unique(_))
                || holdings.of[source.0].may_change_any();
            if !(is_framed || is_unique && matches!(harm, Harm::Changes | Harm::IfUnique))
                || harm == Harm::Read
                    && !variable.mutable
                    && (variable.shape.is_closed() || variable.shape.is_copy())
            {
                continue;
            }
            let is_hit = |holds: &Holds| {
                let is_inside = holds.inside.contains(source.0) && mode == Mode::InPlace;
                match harm {
                    Harm::Ends => is_inside,
                    Harm::Read => holds.may_change(source),
                    Harm::IfUnique | Harm::Changes => {
                        let is_through = holds.behind.contains(source.0)
                            || holds.inside.contains(source.0) && !variable.shape.is_closed();
                        is_inside || is_through && !variable.shape.is_copy()
                    }
                }
            };
            // After `let view = &mut list;`, `view.push(x)` leaves `list` itself good.
            let is_target = |holder: usize| {
                !is_framed
                    && self.facts.program[Var(holder)].mutable
                    && holdings.of[source.0].unique.contains(holder)
            };
            let hit = holdings.pointing_to(source, is_hit);
            for holder in hit.ones().filter(|&holder| !is_target(holder)) {
                let is_firm = !variable.mutable
                    && variable.is_named()
                    && !holdings.ever.part.contains(source.0);
                let owner = (is_framed
                    && (harm == Harm::IfUnique || harm == Harm::Read && is_firm))
                    .then_some(source);
                // In `list.push(*first)`, the list changes only after `first` has been read.
                let is_old = |at: &usize| match &self.facts.graph.nodes[*at].event {
                    Event::Define(var) => var.0 != holder,
                    Event::Write(mention, path) => mention.var.0 != holder || !path.is_empty(),
                    _ => true,
                };
                let rest = nodes
                    .clone()
                    .skip(1)
                    .take_while(is_old)
                    .filter(|_| matches!(harm, Harm::Changes | Harm::IfUnique));
                self.harmed[holder]
                    .entry(owner)
                    .or_default()
                    .extend([node].into_iter().chain(rest));
            }
        }
    }

    /// The doubts about the variable, by label.
    pub fn doubts(&self, var: Var) -> HashMap<usize, Vec<Doubt>> {
        let mut harmed = self.harmed[var.0].clone();
        if harmed.keys().flatten().count() > MOST_OWNERS {
            harmed = BTreeMap::from([(None, harmed.into_values().flatten().collect())]);
        }
        let mut doubts: HashMap<usize, Vec<Doubt>> = HashMap::new();
        for (owner, nodes) in harmed {
            for label in self.labels_after(var, nodes) {
                doubts
                    .entry(label)
                    .or_default()
                    .push(owner.map_or(Doubt::Stale, Doubt::Behind));
            }
        }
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
            Event::Define(defined) => return *defined == var && !self.born_stale.contains(&var),
            Event::Write(mention, _) | Event::Read(mention, _) => *mention,
            Event::Site(site) => self.facts.graph.sites[*site].mention,
            _ => return false,
        };
        mention.var == var
            && self.facts.usages.get(mention).is_some_and(|usage| {
                let is_stored = matches!(event, Event::Write(_, path) if path.is_empty())
                    && !self.born_stale.contains(&var);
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
