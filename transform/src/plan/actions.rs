//! What each use of a variable that stays in place turns into. A use without an action is the place.

use std::collections::{HashMap, HashSet};

use syn::Expr;

use super::captures::Captures;
use super::facts::Facts;
use super::modes::Mode;
use crate::flow::graph::{Event, Move, Site};
use crate::ir::tree::Block;
use crate::ir::usage::How;
use crate::ir::{Role, Use, Var, pattern, place, query};
use crate::syntax;

/// The drop flags that a variable can have for its parts.
const FLAGS: usize = 64;

#[derive(Clone, Debug)]
pub enum Action {
    /// Moves the whole value.
    Take,
    /// Copies or reborrows it.
    Get,
    /// Lets rustc decide whether the method consumes it.
    LastCall,
    /// Takes a part, at this site.
    Part(usize),
    /// Takes what a temporary has in its `Some`, and leaves a `None`.
    TakeSome,
    /// Takes the bindings of a pattern out, at these sites.
    Extract(Vec<usize>),
    /// Assigns a part that these sites may have taken.
    Refill(Vec<usize>),
}

/// A site that may take a part of a variable in the frame.
pub struct Flag {
    /// Its number among the variable's.
    pub index: usize,
    /// The sites that may have been passed before it.
    pub earlier: Vec<usize>,
    /// The sites, beside the earlier ones, that its replay must have. With none it needs no replay.
    pub replays: Vec<usize>,
}

#[derive(Default)]
pub struct Actions {
    pub of_use: HashMap<Use, Action>,
    pub flags: HashMap<usize, Flag>,
    /// How many flags each variable has.
    pub counts: HashMap<Var, usize>,
}

impl Facts<'_> {
    pub fn actions(
        &self,
        root: &Block,
        modes: &[Mode],
        captures: &Captures,
    ) -> syn::Result<Actions> {
        let mut actions = Actions::default();
        let mut by_use: Vec<(Use, Vec<usize>)> = Vec::new();
        let mut positions = HashMap::new();
        for (index, site) in self.graph.sites.iter().enumerate() {
            if modes[site.mention.var.0] == Mode::InPlace && !captures.sites.contains(&index) {
                let position = *positions.entry(site.mention).or_insert(by_use.len());
                by_use.resize(by_use.len().max(position + 1), (site.mention, Vec::new()));
                by_use[position].1.push(index);
            }
        }
        let mut flagged = captures.flagged();
        for (mention, sites) in by_use {
            let Some(action) = self.action(mention, &sites) else {
                continue;
            };
            match &action {
                Action::Part(site) => flagged.push(*site),
                Action::Extract(sites) => {
                    self.check_sides(mention)?;
                    flagged.extend(sites);
                }
                _ => {}
            }
            actions.of_use.insert(mention, action);
        }
        flagged.sort_unstable();
        for site in flagged {
            let (mention, node) = (self.graph.sites[site].mention, self.graph.sites[site].node);
            let count = actions.counts.entry(mention.var).or_default();
            let earlier = self.moves.taken(node, mention.var).collect();
            actions.flags.insert(
                site,
                Flag {
                    index: *count,
                    earlier,
                    replays: vec![site],
                },
            );
            *count += 1;
            if *count > FLAGS {
                let cause = format!(
                    "cannot follow more than {FLAGS} moves out of one variable: take it apart with one `let`"
                );
                return Err(self.refusal(mention, &cause));
            }
        }
        self.refills(&mut actions)?;
        self.share_replays(root, &mut actions);
        Ok(actions)
    }

    /// A replay must take the same side of a `|` inside a pattern, or it would forget the wrong `x`.
    /// It has no guard to reject `(Some(x), _) | (_, Some(x))`, and in `(1, x, _) | (_, _, x)` the
    /// number may have changed since.
    fn check_sides(&self, mention: Use) -> syn::Result<()> {
        let Some(How::Matched {
            patterns, guarded, ..
        }) = self.usages.get(mention).map(|usage| &usage.how)
        else {
            return Ok(());
        };
        let may_change = |pat: &&syn::Pat| {
            (self.program[mention.var].mutable || pattern::borrows(pat))
                && pattern::tests_a_part(pat)
        };
        let doubtful = guarded.iter().chain(patterns.iter().filter(may_change));
        match doubtful.flat_map(pattern::alternatives).any(|pat| pattern::chooses_bindings(pat) && !pattern::moved_by(pat).is_empty()) {
true => Err(self.refusal(mention, "cannot tell later which side of this `|` has matched: give each side an arm of its own")),
false => Ok(()),
}
    }

    fn action(&self, mention: Use, sites: &[usize]) -> Option<Action> {
        let (site, moving) = (&self.graph.sites[sites[0]], self.moving[sites[0]]);
        Some(match site.kind {
            Move::Pattern { .. } | Move::Emptied => {
                let (emptying, binding): (Vec<usize>, _) = sites
                    .iter()
                    .partition(|&&site| matches!(self.graph.sites[site].kind, Move::Emptied));
                if self.graph.emptied.contains(&mention)
                    && emptying.iter().all(|&site| self.moving[site])
                {
                    Action::Take
                } else if binding.iter().any(|&site| self.moving[site]) {
                    if self.only_matches_some(mention) {
                        Action::TakeSome
                    } else {
                        Action::Extract(binding)
                    }
                } else {
                    return None;
                }
            }
            _ if site.is_partial() => moving.then_some(Action::Part(sites[0]))?,
            Move::Receiver { .. } | Move::Begun { .. } => moving.then_some(Action::LastCall)?,
            _ if moving => Action::Take,
            // Anywhere else it stays a place, out of which rustc lets nothing move.
            _ => self.usages.is_value(mention).then_some(Action::Get)?,
        })
    }

    /// Whether it is a temporary that `Some(all) => .., _ => ..` matches.
    fn only_matches_some(&self, mention: Use) -> bool {
        let Some(usage) = self.usages.get(mention) else {
            return false;
        };
        self.program[mention.var].role == Role::Temporary
            && usage.place.is_whole()
            && matches!(&usage.how, How::Matched { patterns, guarded, .. }
            if guarded.is_empty() && matches!(patterns.as_slice(), [some, syn::Pat::Wild(_)]
                if pattern::misses_only_none(some) && pattern::is_complete(self.program, some)))
    }

    fn share_replays(&self, root: &Block, actions: &mut Actions) {
        let sites = &self.graph.sites;
        let leaves_nothing = |site: &Site| matches!(&site.kind, Move::Pattern { pat, .. } if site.path.is_empty() && pattern::takes_all_or_nothing(pat));
        let flagged = actions.flags.keys().map(|&site| &sites[site]);
        let replayed: HashSet<Var> = flagged
            .filter(|site| !leaves_nothing(site))
            .map(|site| site.mention.var)
            .collect();
        let mut by_use: HashMap<Use, Vec<usize>> = HashMap::new();
        for (&site, flag) in &mut actions.flags {
            by_use.entry(sites[site].mention).or_default().push(site);
            flag.replays
                .retain(|_| replayed.contains(&sites[site].mention.var));
        }
        root.each(&mut |statement| {
let mut by_var: HashMap<Var, Vec<usize>> = HashMap::new();
for mention in statement.uses().into_iter().filter(|mention| replayed.contains(&mention.var)) {
by_var.entry(mention.var).or_default().extend(by_use.get(&mention).into_iter().flatten());
}
// Which side of `*find(job.name) += job.time` comes first depends on its types.
let is_compound = |part: &Expr| matches!(part, Expr::Binary(binary) if syntax::is_compound_assignment(&binary.op));
let is_ordered = !statement.code().iter().any(|code| query::contains(code, is_compound));
for mut group in by_var.into_values() {
group.sort_unstable();
// In `save(job.path, job.text)`, the replay of the first move can serve the second too.
let is_shared = is_ordered && self.are_fields_in_a_row(&group);
for &site in &group {
// Else any may run last, as in a macro's arguments, so each replay has the others.
let is_covered = |other: &usize| *other == site || sites[*other].mention != sites[site].mention;
let covered = group.iter().copied().filter(is_covered).filter(|_| !is_shared || site == group[0]);
actions.flags.entry(site).and_modify(|flag| flag.replays = covered.collect());
}
}
});
    }

    /// Whether these sites move separate fields, and their statement cannot skip any.
    fn are_fields_in_a_row(&self, group: &[usize]) -> bool {
        let sites = &self.graph.sites;
        let is_certain = |site: &Site| {
            matches!(site.kind, Move::Value { .. })
                && self.usages.get(site.mention).is_some_and(|usage| {
                    matches!(usage.how, How::Value) && !usage.around.is_conditional
                })
        };
        let is_separate = |a: usize| {
            group
                .iter()
                .all(|&b| a == b || !place::overlap(&sites[a].path, &sites[b].path))
        };
        group.len() > 1
            && group
                .iter()
                .all(|&site| is_certain(&sites[site]) && is_separate(site))
    }

    fn refills(&self, actions: &mut Actions) -> syn::Result<()> {
        for (node, event) in self.graph.nodes.iter().map(|node| &node.event).enumerate() {
            let (Event::Write(mention, path) | Event::Read(mention, path)) = event else {
                continue;
            };
            // The graph has `*guard = ..` as a read, since it may go through a `DerefMut`.
            let is_direct = matches!(event, Event::Write(..));
            if !is_direct
                && !self
                    .usages
                    .get(*mention)
                    .is_some_and(|usage| matches!(usage.how, How::Assigned))
            {
                continue;
            }
            let taken = self
                .moves
                .taken(node, mention.var)
                .filter(|site| actions.flags.contains_key(site));
            let sites: Vec<usize> = taken
                .filter(|&site| !path.is_empty() && self.graph.sites[site].touches(path))
                .collect();
            let (inside, around): (Vec<usize>, Vec<usize>) = sites
                .into_iter()
                .partition(|&site| is_direct && self.graph.sites[site].path.starts_with(path));
            // Where a part was taken whole, it was only copied, or rustc would refuse this assignment.
            if around.iter().any(|&site| {
                !matches!(
                    self.graph.sites[site].kind,
                    Move::Value { .. } | Move::Receiver { .. } | Move::Begun { .. }
                )
            }) {
                let cause = "cannot tell whether this field has been moved: move it on its own, as in `let part = whole.field`";
                return Err(self.refusal(*mention, cause));
            }
            if !inside.is_empty() {
                actions.of_use.insert(*mention, Action::Refill(inside));
            }
        }
        Ok(())
    }

    fn refusal(&self, mention: Use, cause: &str) -> syn::Error {
        syn::Error::new(
            self.program.span_of(mention),
            format!("`#[suspend]` {cause}"),
        )
    }
}
