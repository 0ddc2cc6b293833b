//! Describes a plan in the terms of [`crate::model`].

pub mod model;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;

use crate::ir::Var;
use crate::plan::Naming;
use crate::plan::Plan;
use model::{Kept, Left, Machine, State, Variable};

pub fn machine(plan: &Plan, naming: &Naming, code: TokenStream) -> Machine {
    let program = &plan.program;
    let variable = |var: Var| Variable {
        name: naming.shown(program, var),
        temporary: !program[var].is_named(),
        span: program[var].ident.span(),
        written_type: program[var].written_type.clone(),
        origin: program[var].origin.clone(),
    };
    let states = plan
        .labels
        .iter()
        .zip(&plan.arms)
        .zip(&plan.analysis.crossings)
        .map(|((label, arm), crossings)| {
            let left = crossings
                .left
                .iter()
                .filter(|(var, _)| program[*var].is_named());
            State {
                label: label.name.clone(),
                kind: label.kind.clone(),
                span: label.span,
                kept: crossings
                    .kept
                    .iter()
                    .map(|kept| Kept {
                        variable: variable(kept.var),
                        reason: kept.reason,
                    })
                    .collect(),
                left: left
                    .map(|&(var, absence)| Left {
                        variable: variable(var),
                        absence,
                    })
                    .collect(),
                next: arm.next.iter().copied().collect(),
                returns: arm.returns(program),
            }
        });
    Machine {
        name: plan.function.item.sig.ident.unraw().to_string(),
        states: states.collect(),
        code,
    }
}
