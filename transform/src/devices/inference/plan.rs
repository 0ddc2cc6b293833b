//! Finds the variables whose slots are told their types.

use quote::quote;

use crate::ir::{Var, Variable};
use crate::plan::{Mode, Plan};

/// Those in the frame whose types are inferred, if the arms have some use of any out of order.
pub fn typed(plan: &Plan) -> Vec<Var> {
    let is_open = |it: &Variable| is_inferred(it) && !it.shape.target().is_closed();
    let is_needed = plan.lifted.overtaking.iter().any(|&it| is_open(&plan[it]));
    let mut vars = Vec::from_iter(plan.program.vars().filter(|_| is_needed));
    vars.retain(|&var| is_inferred(&plan[var]) && plan.mode(var) != Mode::Local);
    vars
}

/// Whether it is the user's or the value of a branch, and its type is not written in full.
fn is_inferred(variable: &Variable) -> bool {
    let is_open = |ty| quote!(#ty).to_string().contains(['_', '!']);
    (variable.is_named() || variable.is("value"))
        && !variable.in_scope_at(0)
        && variable.written_type.as_ref().is_none_or(is_open)
}
