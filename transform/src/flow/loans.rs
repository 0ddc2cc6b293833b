//! Which variables each variable may point into, at any time.

use fixedbitset::FixedBitSet;

use crate::flow::graph::{Graph, Loan};
use crate::ir::{Program, Role, Var};
use crate::wrong::{self, Answer};

pub struct Loans {
    /// For each variable, those that it may point into.
    pub held: Vec<FixedBitSet>,
    /// For each variable, those that its value was made from with no suspension in between.
    pub derived: Vec<FixedBitSet>,
    /// The same, across suspensions too.
    pub sources: Vec<FixedBitSet>,
}

impl Loans {
    pub fn of(program: &Program, graph: &Graph) -> Loans {
        let none = vec![FixedBitSet::new(); program.variables.len()];
        let (mut held, mut derived) = (none.clone(), none);
        for &(holder, loan) in &graph.holds {
            if let Loan::Of(var) = loan {
                held[holder.0].grow_and_insert(var.0);
            }
            derived[holder.0].grow_and_insert(loan.var().0);
        }
        let mut sources = derived.clone();
        close(&mut held, graph, |_| true);
        for (_, held) in held
            .iter_mut()
            .enumerate()
            .filter(|(holder, _)| wrong::is(Answer::Borrow, holder))
        {
            held.clear();
        }
        close(&mut sources, graph, |_| true);
        close(&mut derived, graph, |source| {
            !matches!(program[source].role, Role::Future | Role::Macro)
        });
        Loans {
            held,
            derived,
            sources,
        }
    }
}

/// Gives each holder all that its sources have, to a fixed point.
fn close(sets: &mut [FixedBitSet], graph: &Graph, passes_on: impl Fn(Var) -> bool) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(holder, loan) in graph.holds.iter().filter(|(_, loan)| passes_on(loan.var())) {
            if let Ok([holder, source]) = sets.get_disjoint_mut([holder.0, loan.var().0]) {
                changed |= super::merge(holder, source);
            }
        }
    }
}
