//! Finds the variables whose types are compared.

use quote::quote;

use crate::ir::{Var, Variable};
use crate::plan::{Mode, Plan};

/// Those in the frame whose types are inferred, if the arms have some use of any out of order.
pub fn compared(plan: &Plan) -> Vec<Var> {
    let is_needed = plan
        .lifted
        .overtaking
        .iter()
        .any(|&var| is_inferred(&plan[var]));
    let is_compared = |&var: &Var| {
        is_inferred(&plan[var]) && plan.mode(var) != Mode::Local && !plan[var].in_scope_at(0)
    };
    Vec::from_iter(
        plan.program
            .vars()
            .filter(|it| is_needed && is_compared(it)),
    )
}

/// Whether it is the user's or the value of a branch, and its type is not written in full.
fn is_inferred(variable: &Variable) -> bool {
    let is_open = |ty| quote!(#ty).to_string().contains(['_', '!']);
    (variable.is_named() || variable.is("value"))
        && variable.written_type.as_ref().is_none_or(is_open)
}
