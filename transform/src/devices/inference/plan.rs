//! Finds the variables whose slots are told their types.

use crate::ir::tree::Statement;
use crate::ir::{Var, Variable, marker::Marker, usage::How};
use crate::plan::{Action, Mode, Plan};
use crate::syntax;

/// Those in the frame whose types are inferred, if the arms have some use of any out of order.
///
/// A variable on the stack cannot be told. But in `send(rows).await` a later arm can settle its type
/// only through the future, so then each value of ours is told too, and each future its output.
pub fn typed(plan: &Plan) -> Vec<Var> {
    let rearranged = plan.labelled.all().filter(|it| is_rearranged(plan, it));
    let mut doubted = Vec::from_iter(
        rearranged
            .flat_map(Statement::mentions)
            .chain(plan.lifted.overtaking.iter().copied()),
    );
    doubted.retain(|&it| is_inferred(&plan[it]) && !plan[it].shape.target().is_closed());
    let is_on_stack = doubted.iter().any(|&it| plan.mode(it) == Mode::Local);
    let mut vars = Vec::from_iter(plan.program.vars().filter(|_| !doubted.is_empty()));
    vars.retain(|&var| {
        plan.mode(var) != Mode::Local
            && (is_inferred(&plan[var]) || is_on_stack && is_plain_value(&plan[var]))
    });
    let futures = plan
        .suspensions()
        .filter(|it| is_on_stack && !plan.program.marks(&it.awaited, Marker::is_opaque));
    vars.extend(futures.map(|it| it.slot));
    vars
}

/// Whether it is one of ours that the check has with the type of its slot.
fn is_plain_value(variable: &Variable) -> bool {
    ["iterator", "operand", "output", "temporary"]
        .iter()
        .any(|it| variable.is(it))
        && !variable.may_be_place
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
