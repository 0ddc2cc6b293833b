//! Finds the variables whose slots are told their types.

use crate::ir::{Var, Variable, tree::Statement, usage::How};
use crate::plan::{Action, Mode, Plan};
use crate::syntax;

/// Those in the frame whose types are inferred, if the arms have some use of any out of order.
pub fn typed(plan: &Plan) -> Vec<Var> {
    let is_open = |it: &Variable| is_inferred(it) && !it.shape.target().is_closed();
    let rearranged = plan.labelled.all().filter(|it| is_rearranged(plan, it));
    let mut doubted = rearranged
        .flat_map(Statement::mentions)
        .chain(plan.lifted.overtaking.iter().copied());
    let is_needed = doubted.any(|it| is_open(&plan[it]));
    let mut vars = Vec::from_iter(plan.program.vars().filter(|_| is_needed));
    vars.retain(|&var| is_inferred(&plan[var]) && plan.mode(var) != Mode::Local);
    vars
}

/// Whether the arm has the statement's parts in another order, or one without the type that is expected
/// of it.
fn is_rearranged(plan: &Plan, statement: &Statement) -> bool {
    let has_closure = || statement.contains(syntax::infers_parameters);
    statement
        .uses()
        .iter()
        .any(|it| match (plan.actions.get(it), plan.usages.how(*it)) {
            (Some(_), Some(How::Base(..))) => true,
            (Some(Action::Extract(_)), Some(How::Matched { guarded, .. })) => !guarded.is_empty(),
            _ => plan
                .last_calls
                .get(it)
                .is_some_and(|it| !it.outside.is_empty() && has_closure()),
        })
}

/// Whether it is the user's or the value of a branch, and rustc has something to infer of its type.
fn is_inferred(variable: &Variable) -> bool {
    (variable.is_named() || variable.is("value"))
        && !variable.has_known_type
        && variable.written_type.as_ref().is_none_or(syntax::has_holes)
}
