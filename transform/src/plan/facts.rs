//! What the dataflow passes have found. The other files of the plan read it.

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;

use crate::flow::graph::{Event, Graph, Move, Site};
use crate::flow::liveness::Liveness;
use crate::flow::loans::Loans;
use crate::flow::moves::{Fact, Given, Moves};
use crate::guess::methods;
use crate::ir::usage::{How, Usages};
use crate::ir::{Program, Use, Var};

pub struct Facts<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub usages: &'a Usages,
    pub liveness: Liveness,
    pub loans: Loans,
    pub moves: Moves,
    /// For each site, whether it may move.
    pub moving: Vec<bool>,
    /// For each site, whether it would be the last if the calls that end blocks never returned.
    pub may_be_last: Vec<bool>,
    /// The variables that are used by value and read again.
    pub reused: FixedBitSet,
    moved_at: HashSet<Use>,
    pub in_tokens: HashSet<Var>,
    /// The variables in scope at each label, oldest first.
    pub scopes: Vec<Vec<Var>>,
    /// The variables that may lose their value before their scope ends, other than by a move.
    pub may_end_early: FixedBitSet,
}

impl<'a> Facts<'a> {
    pub fn of(
        program: &'a Program,
        graph: &'a Graph,
        usages: &'a Usages,
        labels: usize,
    ) -> Facts<'a> {
        let (liveness, loans) = (
            Liveness::of(graph, program.variables.len()),
            Loans::of(program, graph),
        );
        let last = liveness.last_sites(graph);
        let may_be_last = match graph.may_exit.is_empty() {
            true => last.clone(),
            false => Liveness::counting(graph, program.variables.len(), &|_| true, &graph.may_exit)
                .last_sites(graph),
        };
        // In `ticket.close(); exit(1);` the call may consume what later code reads.
        let has_exit = methods::EXITS
            .split(' ')
            .any(|name| program.names.is_written(name));
        let is_last = |(index, site): (usize, &Site)| {
            last[index] || has_exit && may_be_last[index] && matches!(site.kind, Move::Receiver)
        };
        let last = Vec::from_iter(graph.sites.iter().enumerate().map(is_last));
        let is_pattern = |kind: &Move| matches!(kind, Move::Pattern { .. });
        let sites = || graph.sites.iter().zip(last.iter().copied());
        // The bindings of one `match` all leave in the same way.
        let extracted: HashSet<Use> = sites()
            .filter(|(site, last)| *last && is_pattern(&site.kind))
            .map(|(site, _)| site.mention)
            .collect();
        // A method that has been called on a variable and left it there only borrows.
        let method = |site: &Site| match (&site.kind, &usages.get(site.mention)?.how) {
            (Move::Receiver, How::Receiver(Some(name))) if site.path.is_empty() => {
                Some((site.mention.var, name.clone()))
            }
            _ => None,
        };
        let borrowing: HashSet<_> = sites()
            .filter(|(_, last)| !last)
            .filter_map(|(site, _)| method(site))
            .collect();
        let moving: Vec<bool> = sites()
            .map(|(site, last)| match site.kind {
                Move::Pattern { .. } => extracted.contains(&site.mention),
                Move::Base { .. } | Move::CaptureOfParts => true,
                _ => last && method(site).is_none_or(|call| !borrowing.contains(&call)),
            })
            .collect();
        let mut reused = FixedBitSet::with_capacity(program.variables.len());

        for (site, _) in
            sites().filter(|(site, last)| !last && !program[site.mention.var].shape.is_closed())
        {
            if matches!(
                site.kind,
                Move::Value { .. } | Move::Pattern { .. } | Move::Capture
            ) {
                reused.insert(site.mention.var.0);
            }
        }
        let moves = Moves::of(&Given {
            program,
            graph,
            loans: &loans,
            moving: &moving,
            released: &HashMap::new(),
        });
        let scopes = scopes(program, labels);
        let moved_at = sites()
            .zip(&moving)
            .filter(|(_, moves)| **moves)
            .map(|((site, _), _)| site.mention)
            .collect();
        let named = usages
            .all()
            .filter(|usage| matches!(usage.how, How::Tokens))
            .map(|usage| usage.place.root.var);
        let in_tokens = named
            .chain(
                program
                    .vars()
                    .filter(|&var| program[var].seen_by_macro || program[var].is_declared_by_macro),
            )
            .collect();
        Facts {
            program,
            graph,
            usages,
            liveness,
            loans,
            moves,
            moving,
            reused,
            may_be_last,
            moved_at,
            in_tokens,
            scopes,
            may_end_early: graph
                .nodes
                .iter()
                .filter_map(|node| match &node.event {
                    Event::Write(mention, _) => Some(mention.var.0),
                    _ => None,
                })
                .collect(),
        }
    }

    /// Whether the variable is certain to have all of its value when control arrives at the node.
    pub fn is_whole(&self, node: usize, var: Var) -> bool {
        !self.moves.may_be(node, var, Fact::Empty) && self.moves.taken(node, var).next().is_none()
    }

    /// What those of `holders` that outlast the node may point into.
    pub fn held_at(&self, node: usize, holders: impl IntoIterator<Item = Var>) -> FixedBitSet {
        let mut held = FixedBitSet::new();
        for holder in holders
            .into_iter()
            .filter(|holder| !self.loans.held[holder.0].is_empty())
        {
            if self.liveness.is_live(node, holder)
                || self.moves.may_be(node, holder, Fact::Full) && !self.program[holder].is_quiet()
            {
                held.union_with(&self.loans.held[holder.0]);
            }
        }
        held
    }

    /// The variables that the macro at this label names, oldest first.
    pub fn named_at(&self, label: usize) -> &'a [Var] {
        self.graph
            .named_by_macro
            .get(&label)
            .map_or(&[], Vec::as_slice)
    }

    pub fn may_move(&self, mention: Use) -> bool {
        self.moved_at.contains(&mention)
    }

    /// Whether an unknown macro names the variable, so that it keeps its name in the check.
    pub fn is_in_tokens(&self, var: Var) -> bool {
        self.in_tokens.contains(&var)
    }

    /// Whether a younger variable of the same name hides this one at the label.
    pub fn is_shadowed(&self, var: Var, label: usize) -> bool {
        is_shadowed(self.program, &self.scopes[label], var)
    }
}

pub fn is_shadowed(program: &Program, in_scope: &[Var], var: Var) -> bool {
    let mut younger = in_scope.iter().rev().take_while(|&&other| other != var);
    younger.any(|&other| program[other].is_named() && program[other].ident == program[var].ident)
}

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
