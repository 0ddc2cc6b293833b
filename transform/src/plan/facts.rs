//! What the dataflow passes have found. The other passes of the plan read it.

use std::collections::{HashMap, HashSet};
use std::ops::Index;

use fixedbitset::FixedBitSet;
use syn::ext::IdentExt;

use crate::flow::graph::{Event, Graph, Move, Node, Site};
use crate::flow::liveness::Liveness;
use crate::flow::loans::Loans;
use crate::flow::moves::{Fact, Given, Moves};
use crate::guess::methods;
use crate::ir::usage::{How, Usage, Usages};
use crate::ir::{Program, Role, Use, Var, Variable, place::Step};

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
    /// The function names `exit` or the like, after which nothing is read.
    pub has_exit: bool,
    /// The variables that are used by value and read again.
    pub reused: FixedBitSet,
    /// The variables that an unknown macro names.
    pub in_tokens: HashSet<Var>,
    /// The variables in scope at each label, oldest first.
    pub scopes: Vec<Vec<Var>>,
    /// A variable is dropped as soon as it is dead.
    pub releases_dead: bool,
}

impl<'a> Facts<'a> {
    pub fn of(program: &'a Program, graph: &'a Graph, usages: &'a Usages, labels: usize) -> Self {
        let count = program.variables.len();
        let (liveness, loans) = (Liveness::of(graph, count), Loans::of(program, graph));
        let mut last = liveness.last_sites(graph);
        for (first, second) in &program.twins {
            let sites = |mention: Use| {
                (0..last.len()).filter(move |&it| graph.sites[it].mention == mention)
            };
            for (first, second) in Vec::from_iter(sites(*first).zip(sites(*second))) {
                last[first] = last[second];
            }
        }
        let may_be_last = match graph.may_exit.is_empty() {
            true => last.clone(),
            false => Liveness::counting(graph, count, &|_| true, &graph.may_exit).last_sites(graph),
        };
        let mut exits = methods::EXITS.split(' ');
        let has_exit = exits.any(|name| program.names.is_written(name));
        let mut reused = FixedBitSet::with_capacity(count);
        for (index, Site { kind, mention, .. }) in graph.sites.iter().enumerate() {
            // In `ticket.close(); exit(1);` the call may consume what later code reads.
            // But after `*boxed = ..`, it must have left the `Box` itself.
            let refills = |it: &Usage| {
                matches!(it.how, How::Assigned) && it.place.path.ends_with(&[Step::Deref])
            };
            let is_last = graph.has_likely_exit
                && may_be_last[index]
                && !usages.of_variable(mention.var).any(refills);
            last[index] |= is_last && matches!(kind, Move::Receiver | Move::Capture);
            let is_value = matches!(
                kind,
                Move::Value { .. } | Move::Pattern { .. } | Move::Capture
            );
            if is_value && !last[index] && !program[mention.var].shape.is_closed() {
                reused.insert(mention.var.0);
            }
        }

        let is_seen = |var: &Var| program[*var].seen_by_macro || program[*var].is_declared_by_macro;
        let mut in_tokens = HashSet::from_iter(program.vars().filter(is_seen));
        let named = usages.all().filter(|it| matches!(it.how, How::Tokens));
        // A guard's view is declared before its `match`, where that name may mean another variable.
        let named = named.map(|usage| (usage.place.root.var, usage.around.closures));
        let named =
            named.filter(|&(var, closures)| program[var].role != Role::View || closures > 0);
        in_tokens.extend(named.map(|it| it.0));
        let mut facts = Facts {
            program,
            graph,
            usages,
            liveness,
            loans,
            moves: Moves::default(),
            moving: moving(graph, usages, &last),
            may_be_last,
            has_exit,
            reused,
            in_tokens,
            scopes: scopes(program, labels),
            releases_dead: false,
        };
        facts.follow_moves(&HashMap::new());
        facts
    }

    /// Runs the move analysis, with the variables that are dropped on the way to each label.
    pub fn follow_moves(&mut self, released: &HashMap<usize, Vec<Var>>) {
        self.moves = Moves::of(&Given {
            program: self.program,
            graph: self.graph,
            loans: &self.loans,
            moving: &self.moving,
            may_be_last: &self.may_be_last,
            released,
        });
    }

    pub fn site(&self, index: usize) -> &'a Site {
        &self.graph.sites[index]
    }

    /// The sites that may move.
    pub fn moving_sites(&self) -> impl Iterator<Item = &'a Site> {
        let sites = self.graph.sites.iter().zip(&self.moving);
        sites.filter_map(|(site, moves)| moves.then_some(site))
    }

    /// Whether the variable is certain to have all of its value when control arrives at the node.
    pub fn is_whole(&self, node: usize, var: Var) -> bool {
        !self.moves.may_be(node, var, Fact::Empty) && self.moves.taken(node, var).next().is_none()
    }

    /// Whether the variable may lose its value after the node and before its scope ends, other than by a move.
    pub fn may_end_early(&self, node: usize, var: Var) -> bool {
        let is_assigned = |(at, it): (usize, &Node)| {
            matches!(it.event, Event::Write(mention, _) if mention.var == var)
                && self.graph.reaches(node, at)
        };
        self.releases_dead || self.graph.nodes.iter().enumerate().any(is_assigned)
    }

    /// What those of `holders` that outlast the node may point into.
    pub fn held_at(&self, node: usize, holders: impl IntoIterator<Item = Var>) -> FixedBitSet {
        let mut held = FixedBitSet::new();
        for holder in holders {
            let loans = &self.loans.held[holder.0];
            let is_dropped =
                || self.moves.may_be(node, holder, Fact::Full) && !self[holder].is_quiet();
            if !loans.is_empty() && (self.liveness.is_live(node, holder) || is_dropped()) {
                held.union_with(loans);
            }
        }
        held
    }

    /// The variables that the macro at this label names, oldest first.
    pub fn named_at(&self, label: usize) -> &'a [Var] {
        let named = self.graph.named_by_macro.get(&label);
        named.map_or(&[], Vec::as_slice)
    }

    /// Whether a younger variable of the same name hides this one at the label.
    pub fn is_shadowed(&self, var: Var, label: usize) -> bool {
        is_shadowed(self.program, &self.scopes[label], var)
    }

    pub fn refusal(&self, mention: Use, cause: &str) -> syn::Error {
        let message = format!("`#[suspend]` {cause}");
        syn::Error::new(self.program.span_of(mention), message)
    }
}

impl Index<Var> for Facts<'_> {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.program[var]
    }
}

/// For each site, whether it may move. Most do if they are the `last` use of their value.
fn moving(graph: &Graph, usages: &Usages, last: &[bool]) -> Vec<bool> {
    let method = |site: &Site| match (&site.kind, usages.how(site.mention)?) {
        (Move::Receiver, How::Receiver(Some(name))) if site.path.is_empty() => {
            Some((site.mention.var, name))
        }
        _ => None,
    };
    let (mut extracted, mut borrowing) = (HashSet::new(), HashSet::new());
    for (site, &is_last) in graph.sites.iter().zip(last) {
        match site.kind {
            // The bindings of one `match` all leave in the same way.
            Move::Pattern { .. } if is_last => _ = extracted.insert(site.mention),
            // A method that has been called on a variable and left it there only borrows.
            _ => borrowing.extend(method(site).filter(|_| !is_last)),
        }
    }
    let moves = |(site, &is_last): (&Site, &bool)| match site.kind {
        // In `Some(c) if c.is_alphabetic()`, the guard can only borrow `c`.
        _ if usages
            .get(site.mention)
            .is_some_and(|it| it.around.in_own_guard) =>
        {
            false
        }
        Move::Pattern { .. } => extracted.contains(&site.mention),
        Move::Base { .. } | Move::CaptureOfParts => true,
        _ => is_last && method(site).is_none_or(|call| !borrowing.contains(&call)),
    };
    graph.sites.iter().zip(last).map(moves).collect()
}

pub fn is_shadowed(program: &Program, in_scope: &[Var], var: Var) -> bool {
    let mut younger = in_scope.iter().rev().take_while(|&&other| other != var);
    younger.any(|&other| {
        program[other].is_named() && program[other].ident.unraw() == program[var].ident.unraw()
    })
}

fn scopes(program: &Program, labels: usize) -> Vec<Vec<Var>> {
    let mut vars: Vec<Var> = program.vars().collect();
    vars.sort_by_key(|&var| program[var].age());
    let mut scopes = vec![Vec::new(); labels];
    for var in vars {
        for label in program[var].scope.iter().flat_map(|it| it.labels.clone()) {
            scopes[label].push(var);
        }
    }
    scopes
}
