//! Describes a plan in the terms of [`model`].

mod exits;
#[cfg(feature = "views")]
pub mod lifted;
pub mod model;
pub mod steps;

use std::collections::HashMap;
use std::rc::Rc;

use crate::ir::{Role, Var};
use crate::plan::Plan;
use model::{Kept, Left, State, Variable};

pub fn states(plan: &Plan) -> Vec<State> {
    // The variables of all branches of a `select!` share one long origin, which is printed once.
    let mut printed = HashMap::new();
    let mut described = |var: Var| {
        let origin = plan.program[var].origin.as_ref().map(|value| {
            let tokens = printed.entry(Rc::as_ptr(value));
            tokens.or_insert_with(|| quote::quote!(#value)).clone()
        });
        Variable {
            origin,
            ..variable(plan, var)
        }
    };
    Vec::from_iter((0..plan.labels.len()).map(|label| state(plan, label, &mut described)))
}

fn state(plan: &Plan, index: usize, mut variable: impl FnMut(Var) -> Variable) -> State {
    let (label, crossings) = (&plan.labels[index], &plan.crossings[index]);
    let exits = exits::exits(plan, index);
    let whys = plan.whys(index, &Vec::from_iter(&crossings.kept));
    let kept = crossings.kept.iter().zip(whys).map(|(kept, why)| Kept {
        variable: variable(kept.var),
        reason: kept.reason,
        why: plan.account(why, kept, index),
        gist: plan.gist(why),
    });
    let left = crossings
        .left
        .iter()
        .filter(|(var, _)| plan.program[*var].is_named());
    State {
        label: label.name.clone(),
        kind: label.kind.clone(),
        span: label.span,
        kept: kept.collect(),
        left: left
            .map(|&(var, absence)| Left {
                variable: variable(var),
                absence,
            })
            .collect(),
        next: plan.arms[index].next.iter().copied().collect(),
        returns: exits.iter().any(|exit| exit.to.is_none()),
        exits,
    }
}

/// All but its `origin`.
fn variable(plan: &Plan, var: Var) -> Variable {
    let variable = &plan.program[var];
    Variable {
        name: plan.naming.shown(&plan.program, var),
        temporary: !variable.is_named(),
        of_macro: variable.role == Role::Macro,
        plain: variable.shape.has_no_drop(),
        span: variable.ident.span(),
        written_type: variable.written_type.clone(),
        origin: None,
    }
}
