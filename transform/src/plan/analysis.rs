//! The analysis: what crosses each label and why, and where each variable lives.
//!
//! Two dataflow passes run to a fixed point, `liveness` backwards and `moves` forwards. The other
//! files read their results.

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;

use super::actions::Actions;
use super::crossing::Crossings;
use super::modes::Mode;
use crate::flow::graph::{Graph, Move};
use crate::flow::liveness::Liveness;
use crate::flow::loans::Loans;
use crate::flow::moves::{Fact, Given, Moves};
use crate::ir::Shape;
use crate::ir::tree::Label;
use crate::ir::{Program, Use, Var};
use crate::lower::arms::Resumption;

pub struct Analysis {
    /// By label.
    pub crossings: Vec<Crossings>,
    /// The variables in scope at each label, oldest first.
    pub scopes: Vec<Vec<Var>>,
    /// By variable.
    pub modes: Vec<Mode>,
    pub actions: Actions,
    /// What `release_dead` drops on the way to a label, youngest first.
    pub released: HashMap<usize, Vec<Release>>,
    /// The variables that the macro at a label names, oldest first.
    pub given: HashMap<usize, Vec<Handed>>,
}

pub struct Release {
    pub var: Var,
    /// It is certain to have all of its value.
    pub is_whole: bool,
    pub is_shadowed: bool,
}

/// A variable that a macro names.
pub struct Handed {
    pub var: Var,
    /// It is read after the macro.
    pub is_live: bool,
    /// Something may point into it.
    pub is_borrowed: bool,
    /// A reference that is read again points into it.
    pub is_held: bool,
    /// The macro's own value is taken to point into it.
    pub is_lent: bool,
    pub is_shadowed: bool,
}

/// The results of the dataflow passes.
pub struct Facts<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub liveness: Liveness,
    pub loans: Loans,
    pub moves: Moves,
    /// For each site, whether it may move.
    pub moving: Vec<bool>,
    /// The variables that are used by value and read again, whole or in part, and only in part.
    pub reused: FixedBitSet,
    pub reused_in_part: FixedBitSet,
}

pub fn analyse(
    program: &Program,
    graph: &Graph,
    labels: &[Label],
    arms: &[Resumption],
    release_dead: bool,
) -> syn::Result<Analysis> {
    let (mut facts, scopes) = (Facts::of(program, graph), scopes(program, labels.len()));
    let mut dead = HashMap::new();
    if release_dead {
        dead = facts.dead_variables(&scopes, |label| labels[label].kind.is_suspension_point());
        facts.moves = Moves::of(&Given {
            program,
            graph,
            loans: &facts.loans,
            moving: &facts.moving,
            released: &dead,
        });
    }
    let mut in_place = FixedBitSet::with_capacity(program.variables.len());
    let released = facts.releases(&dead, &scopes);
    in_place.extend(
        released
            .values()
            .flatten()
            .filter(|release| !release.is_whole)
            .map(|release| release.var.0),
    );
    let crossings: Vec<Crossings> = (scopes.iter().enumerate())
        .map(|(label, in_scope)| {
            facts.crossings(
                label,
                in_scope,
                dead.get(&label).map_or(&[], Vec::as_slice),
                &mut in_place,
            )
        })
        .collect();
    let modes = facts.modes(&crossings, arms, in_place);
    let (actions, given) = (facts.actions(&modes)?, facts.handed(&crossings, &scopes));
    Ok(Analysis {
        crossings,
        scopes,
        modes,
        actions,
        released,
        given,
    })
}

impl<'a> Facts<'a> {
    fn of(program: &'a Program, graph: &'a Graph) -> Facts<'a> {
        let (liveness, loans) = (
            Liveness::of(graph, program.variables.len()),
            Loans::of(program, graph),
        );
        let last = liveness.last_sites(graph);
        let is_pattern = |kind: &Move| matches!(kind, Move::Pattern { .. });
        let sites = || graph.sites.iter().zip(last.iter().copied());
        // The bindings of one `match` all leave in the same way.
        let extracted: HashSet<Use> = sites()
            .filter(|(site, last)| *last && is_pattern(&site.kind))
            .map(|(site, _)| site.mention)
            .collect();
        let moving: Vec<bool> = sites()
            .map(|(site, last)| match site.kind {
                Move::Pattern { .. } => extracted.contains(&site.mention),
                Move::Base { .. } | Move::CaptureOfParts | Move::Begun { .. } => true,
                _ => last,
            })
            .collect();
        let mut reused = FixedBitSet::with_capacity(program.variables.len());
        let mut reused_in_part = reused.clone();
        for (site, _) in
            sites().filter(|(site, last)| !last && !program[site.mention.var].shape.is_closed())
        {
            if matches!(
                site.kind,
                Move::Value { .. } | Move::Pattern { .. } | Move::Capture
            ) {
                reused.insert(site.mention.var.0);
            }
            if site.is_partial() {
                reused_in_part.insert(site.mention.var.0);
            }
        }
        let moves = Moves::of(&Given {
            program,
            graph,
            loans: &loans,
            moving: &moving,
            released: &HashMap::new(),
        });
        Facts {
            program,
            graph,
            liveness,
            loans,
            moves,
            moving,
            reused,
            reused_in_part,
        }
    }

    fn releases(
        &self,
        dead: &HashMap<usize, Vec<Var>>,
        scopes: &[Vec<Var>],
    ) -> HashMap<usize, Vec<Release>> {
        let at = |(&label, dead): (&usize, &Vec<Var>)| {
            let node = self.graph.labels[&label];
            let release = |&var: &Var| Release {
                var,
                is_whole: !self
                    .graph
                    .named_by_macro
                    .values()
                    .any(|named| named.contains(&var))
                    && !self.moves.may_be(node, var, Fact::Empty)
                    && self.moves.taken(node, var).next().is_none(),
                is_shadowed: self.is_shadowed(var, &scopes[label]),
            };
            (
                label,
                dead.iter()
                    .filter(|&&var| self.moves.may_be(node, var, Fact::Full))
                    .map(release)
                    .collect(),
            )
        };
        dead.iter().map(at).collect()
    }

    fn handed(&self, crossings: &[Crossings], scopes: &[Vec<Var>]) -> HashMap<usize, Vec<Handed>> {
        let at = |(&label, named): (&usize, &Vec<Var>)| {
            let borrowed = || {
                crossings[label]
                    .kept
                    .iter()
                    .filter(|kept| kept.reason == crate::plan::Reason::Borrowed)
            };
            let handed = |&var: &Var| Handed {
                var,
                is_live: self.liveness.is_live(self.graph.labels[&label], var),
                is_lent: scopes[label]
                    .last()
                    .is_some_and(|&running| self.program[running].lends),
                is_held: scopes[label].iter().any(|&holder| {
                    let is_reference = matches!(
                        self.program[holder].shape,
                        Shape::Shared(_) | Shape::Iterator(_)
                    );
                    is_reference
                        && self.liveness.is_live(self.graph.labels[&label], holder)
                        && self.loans.held[holder.0].contains(var.0)
                }),
                is_borrowed: borrowed().any(|kept| kept.var == var),
                is_shadowed: self.is_shadowed(var, &scopes[label]),
            };
            (label, named.iter().map(handed).collect())
        };
        self.graph.named_by_macro.iter().map(at).collect()
    }
}

/// The variables in scope at each label, oldest first.
fn scopes(program: &Program, labels: usize) -> Vec<Vec<Var>> {
    let mut vars: Vec<Var> = program.vars().collect();
    vars.sort_by_key(|&var| program[var].age());
    let mut scopes = vec![Vec::new(); labels];
    for var in vars {
        let range = program[var]
            .scope
            .as_ref()
            .map_or(0..0, |scope| scope.labels.clone());
        scopes[range]
            .iter_mut()
            .for_each(|in_scope| in_scope.push(var));
    }
    scopes
}
