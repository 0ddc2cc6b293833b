//! The move analysis: whether a variable may have a value, may have none, has been lent, and
//! which of its parts may have left. It flows forwards.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;

use super::graph::{Event, Graph, Loan, Move};
use super::loans::Loans;
use crate::ir::{Program, Shape, Var};

/// What may be true of a variable.
#[derive(Clone, Copy)]
pub enum Fact {
    Full,
    Empty,
    /// It is empty for another reason than a last call, which may only have borrowed it.
    Moved,
    Lent,
}

const FACTS: usize = 4;

#[derive(Default)]
pub struct Moves {
    variables: usize,
    /// The sites of each variable that may leave a part of it behind.
    partial: Vec<Vec<usize>>,
    /// The facts before each node: a bit for each fact of each variable, then one for each site.
    before: Vec<FixedBitSet>,
}

/// What the analysis builds on.
pub struct Given<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub loans: &'a Loans,
    /// For each site, whether it may move.
    pub moving: &'a [bool],
    /// And whether it would if control stopped at [`Graph::may_exit`].
    pub may_be_last: &'a [bool],
    /// The variables that are dropped on the way to a label.
    pub released: &'a HashMap<usize, Vec<Var>>,
}

impl Moves {
    pub fn of(given: &Given) -> Moves {
        let (graph, variables) = (given.graph, given.program.variables.len());
        let mut partial = vec![Vec::new(); variables];
        for (index, site) in graph.sites.iter().enumerate() {
            partial[site.mention.var.0]
                .extend((given.moving[index] && site.is_partial()).then_some(index));
        }
        let next = Vec::from_iter(graph.nodes.iter().map(|node| node.next.clone()));
        let mut moves = Moves {
            variables,
            partial,
            before: Vec::new(),
        };
        let bits = moves.site_bit(graph.sites.len());
        moves.before = super::fixed_point(&next, bits, FixedBitSet::minimum, |node, facts| {
            moves.step(given, &graph.nodes[node].event, facts);
        });
        moves
    }

    fn step(&self, given: &Given, event: &Event, facts: &mut FixedBitSet) {
        match event {
            Event::Reset(var) => self.empty(*var, true, facts),
            Event::Label(label) => {
                let released = given.released.get(label).into_iter().flatten();
                released.for_each(|var| self.empty(*var, true, facts));
            }
            Event::Define(var) => self.fill(*var, facts),
            Event::Write(mention, path) if path.is_empty() => self.fill(mention.var, facts),
            Event::Write(mention, path) => {
                let is_refilled = |site: &&usize| given.graph.sites[**site].path.starts_with(path);
                let refilled = self.partial[mention.var.0].iter().filter(is_refilled);
                refilled.for_each(|&site| facts.remove(self.site_bit(site)));
            }
            Event::Lend(loan) => {
                let direct = matches!(loan, Loan::Of(_)).then_some(loan.var().0);
                let lent = given.loans.held[loan.var().0].ones().chain(direct);
                lent.for_each(|var| facts.insert(bit(Var(var), Fact::Lent)));
            }
            Event::Site(index) if given.moving[*index] => {
                let site = &given.graph.sites[*index];
                let var = site.mention.var;
                let is_owned = matches!(given.program[var].shape, Shape::Owned(_));
                match site.kind {
                    _ if site.is_partial() => facts.insert(self.site_bit(*index)),
                    // It counts as a borrow. If it is a move, the slot notes that, or rustc refuses to save it.
                    Move::InnerCapture => {}
                    Move::Receiver => facts.insert(bit(var, Fact::Empty)),
                    Move::Value { dropped: true } => self.empty(var, true, facts),
                    // If the value is `Copy` after all, a pointer to it is still good.
                    _ => self.empty(var, is_owned, facts),
                }
            }
            Event::Site(index) if given.may_be_last[*index] && given.graph.has_likely_exit => {
                facts.insert(bit(given.graph.sites[*index].mention.var, Fact::Moved));
            }
            Event::Pass | Event::Read(..) | Event::Site(_) => {}
        }
    }

    fn fill(&self, var: Var, facts: &mut FixedBitSet) {
        self.empty(var, false, facts);
        facts.insert(bit(var, Fact::Full));
        facts.remove(bit(var, Fact::Empty));
        facts.remove(bit(var, Fact::Moved));
    }

    fn empty(&self, var: Var, ends_loans: bool, facts: &mut FixedBitSet) {
        facts.remove(bit(var, Fact::Full));
        facts.insert(bit(var, Fact::Empty));
        facts.insert(bit(var, Fact::Moved));
        if ends_loans {
            facts.remove(bit(var, Fact::Lent));
        }
        (self.partial[var.0].iter()).for_each(|&site| facts.remove(self.site_bit(site)));
    }

    fn site_bit(&self, site: usize) -> usize {
        self.variables * FACTS + site
    }

    /// Whether the fact may hold when control arrives at the node.
    pub fn may_be(&self, node: usize, var: Var, fact: Fact) -> bool {
        self.before[node].contains(bit(var, fact))
    }

    /// The sites that may have taken parts of the variable when control arrives at the node.
    pub fn taken(&self, node: usize, var: Var) -> impl Iterator<Item = usize> {
        let sites = self.partial[var.0].iter().copied();
        sites.filter(move |&site| self.before[node].contains(self.site_bit(site)))
    }
}

fn bit(var: Var, fact: Fact) -> usize {
    var.0 * FACTS + fact as usize
}
