//! What each use of a variable that stays in place turns into. A use without an action is the place.

use std::collections::HashMap;

use super::captures::Captures;
use super::facts::Facts;
use super::modes::Mode;
use crate::flow::graph::{Event, Move};

use crate::ir::usage::How;
use crate::ir::{Shape, Use, Var, pattern};

/// The drop flags that a variable can have for its parts.
const FLAGS: usize = 64;

#[derive(Clone, Debug)]
pub enum Action {
    /// Moves the whole value.
    Take,
    /// Copies or reborrows it, unless what reads it later cannot be reached.
    CopyOrTake,
    /// Lets rustc decide whether the method consumes it, or the field at this site.
    LastCall(Option<usize>),
    /// Takes a part, at this site.
    Part(usize),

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
}

#[derive(Default)]
pub struct Actions {
    pub of_use: HashMap<Use, Action>,
    pub flags: HashMap<usize, Flag>,
    /// How many flags each variable has.
    pub counts: HashMap<Var, usize>,
}

impl Facts<'_> {
    pub fn actions(&self, modes: &[Mode], captures: &Captures) -> syn::Result<Actions> {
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
                Action::Part(site) | Action::LastCall(Some(site)) => flagged.push(*site),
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
        let moves_either_way =
            |pat: &syn::Pat| pattern::chooses_bindings(pat) && !pattern::moved_by(pat).is_empty();
        let cause = "cannot tell later which side of this `|` has matched: give each side an arm of its own";
        match doubtful
            .flat_map(pattern::alternatives)
            .any(moves_either_way)
        {
            true => Err(self.refusal(mention, cause)),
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
                    Action::Extract(binding)
                } else {
                    return None;
                }
            }
            Move::Receiver => {
                moving.then(|| Action::LastCall(site.is_partial().then_some(sites[0])))?
            }
            _ if site.is_partial() => moving.then_some(Action::Part(sites[0]))?,
            _ if moving => Action::Take,
            // Anywhere else it stays a place, which rustc copies or reborrows, and lets nothing move out of.
            _ => ((self.may_be_last[sites[0]]
                || matches!(self.program[mention.var].shape, Shape::Owned(_)))
                && self.usages.is_value(mention)
                && !self.program[mention.var].shape.is_reference())
            .then_some(Action::CopyOrTake)?,
        })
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
                    Move::Value { .. } | Move::Receiver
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
