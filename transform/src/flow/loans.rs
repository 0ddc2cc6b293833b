//! Which variables each variable may point into, at any time.

use fixedbitset::FixedBitSet;

use crate::flow::graph::{Graph, Loan};
use crate::ir::{Program, Role, Var};
use crate::wrong::{self, Answer};

/// For each variable, a set of others.
type Sets = Vec<FixedBitSet>;

pub struct Loans {
    /// For each variable, those that it may point into.
    pub held: Sets,
    /// For each variable, those that its value was made from with no suspension in between.
    pub derived: Sets,
    /// The same, across suspensions too.
    pub sources: Sets,
}

impl Loans {
    pub fn of(program: &Program, graph: &Graph) -> Loans {
        let direct = |counts: fn(Loan) -> bool| {
            let mut sets = vec![FixedBitSet::new(); program.variables.len()];
            for (holder, loan) in graph.holds.iter().filter(|(_, loan)| counts(*loan)) {
                sets[holder.0].grow_and_insert(loan.var().0);
            }
            sets
        };
        let mut held = close(direct(|loan| matches!(loan, Loan::Of(_))), graph, |_| true);
        for holder in (0..held.len()).filter(|holder| wrong::is(Answer::Borrow, holder)) {
            held[holder].clear();
        }
        let is_at_once = |source: Var| !matches!(program[source].role, Role::Future | Role::Macro);
        Loans {
            held,
            derived: close(direct(|_| true), graph, is_at_once),
            sources: close(direct(|_| true), graph, |_| true),
        }
    }
}

/// Gives each holder all that its sources have, to a fixed point.
fn close(mut sets: Sets, graph: &Graph, passes_on: impl Fn(Var) -> bool) -> Sets {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(holder, loan) in graph.holds.iter().filter(|(_, loan)| passes_on(loan.var())) {
            if let Ok([holder, source]) = sets.get_disjoint_mut([holder.0, loan.var().0]) {
                changed |= super::merge(holder, source);
            }
        }
    }
    sets
}
