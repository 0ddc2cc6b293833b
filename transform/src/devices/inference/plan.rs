//! Finds the variables whose uses stand in another order in the arms than in the source.

use std::collections::{BTreeMap, BTreeSet};

use quote::quote;

use crate::ir::Var;
use crate::ir::tree::{Block, Kind, Statement};
use crate::plan::{Mode, Plan, facts::is_shadowed};

/// Each with a suspension point at which the check can name it.
pub fn compared(plan: &Plan) -> BTreeMap<Var, usize> {
    let arms = plan.arms.iter().enumerate();
    let arms = arms.filter(|(label, arm)| overtakes(plan, *label, &arm.block));
    let vars = arms.flat_map(|(_, arm)| &arm.next);
    let vars = BTreeSet::from_iter(vars.flat_map(|&label| &plan.scopes[label]).copied());
    let place = |var: Var| {
        let labels = plan[var].scope.as_ref()?.labels.clone();
        let points = labels.filter(|&it| plan.labels[it].kind.is_suspension_point());
        let label = points.min_by_key(|&it| is_shadowed(&plan.program, &plan.scopes[it], var))?;
        (is_inferred(plan, var) && plan.mode(var) != Mode::Local).then_some((var, label))
    };
    vars.into_iter().filter_map(place).collect()
}

fn is_inferred(plan: &Plan, var: Var) -> bool {
    let is_open = |ty| quote!(#ty).to_string().contains(['_', '!']);
    plan[var].is_named()
        && !plan[var].in_scope_at(0)
        && plan[var].written_type.as_ref().is_none_or(is_open)
        && plan.usages.of_variable(var).next().is_some()
}

/// Whether the arm leaves one branch at a label, and uses such a variable in a later branch.
fn overtakes(plan: &Plan, start: usize, arm: &Block) -> bool {
    let is_ahead = |&label: &usize| label > start && plan.labels[label].kind != Kind::Join;
    let mut left_at = BTreeSet::new();
    arm.all().any(|statement| {
        // The guards of a `match` stand between its branches.
        if matches!(statement, Statement::Nested(it) if it.construct.heads().len() > 1) {
            let inner = statement.all().into_iter();
            left_at.extend(inner.filter_map(Statement::goes_to).filter(is_ahead));
        }
        let is_older = |var: Var| left_at.iter().any(|&label| plan[var].in_scope_at(label));
        let found =
            (statement.mentions().into_iter()).any(|it| is_inferred(plan, it) && is_older(it));
        left_at.extend(statement.goes_to().filter(is_ahead));
        found
    })
}
