//! Names for the variables that stay in the frame, so that `list.push(x)` becomes
//! `(*list).push(x)`.

use std::collections::{HashMap, HashSet};

use syn::Expr;

use super::{Out, Writer, op};
use crate::ir::marker::Marker;
use crate::ir::tree::{Op, Statement};
use crate::ir::usage::{How, Usage};
use crate::ir::{Use, Var, place};
use crate::plan::{Action, Mode, Plan};
use crate::syntax;

/// What a variable's name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reached {
    Pointer,
    /// A shared reference, which a format string prints as it does the value.
    Reference,
}

/// The mentions that go through a name. Any other goes to its slot.
pub fn reached(plan: &Plan) -> HashMap<Use, Reached> {
    let (mut reached, mut worth) = (HashMap::new(), HashSet::new());
    for statement in plan.labelled.all() {
        let usages = plan.usages.in_statement(statement);
        for usage in usages.iter().filter(|usage| needs_name(plan, usage)) {
            let root = usage.place.root;
            let mut same = usages.iter().filter(|it| it.place.root.var == root.var);
            let is_printed = same.all(|other| matches!(other.how, How::Formatted));
            match is_printed && can_lend(plan, statement, root.var) {
                true => reached.insert(root, Reached::Reference),
                false => reached.insert(root, Reached::Pointer),
            };
            worth.extend(usage.around.in_macro.then_some(root));
        }
    }
    // Outside a macro, a name is not worth a line for one use.
    for arm in &plan.arms {
        let mut by_var: HashMap<Var, Vec<Use>> = HashMap::new();
        let uses = arm.block.all().flat_map(Statement::uses);
        for mention in uses.filter(|mention| reached.contains_key(mention)) {
            by_var.entry(mention.var).or_default().push(mention);
        }
        for (var, uses) in by_var {
            let is_new = arm.declared.contains(&var) && !plan[var].in_scope_at(0);
            if (uses.len() > 1 || is_new) && !plan.leftovers.contains(&var) {
                worth.extend(uses);
            }
        }
    }
    reached.retain(|mention, _| worth.contains(mention));
    reached
}

fn needs_name(plan: &Plan, Usage { place, how, around }: &Usage) -> bool {
    let is_place = match (plan.actions.get(&place.root), how) {
        (Some(action), _) => matches!(action, Action::Extract(_)),
        (None, How::Assigned) => !place.is_whole(),
        (None, how) => !matches!(how, How::Tokens),
    };
    let (var, is_in_arm) = (place.root.var, around.closures == 0 && !around.in_block);
    let is_in_place = plan.mode(var) == Mode::InPlace && !around.in_own_guard;
    is_place && is_in_place && is_in_arm && plan[var].is_named()
}

/// Whether the variable can be borrowed from the start of the statement.
fn can_lend(plan: &Plan, statement: &Statement, var: Var) -> bool {
    let (program, width) = (&plan.program, format!("{}$", plan[var].ident));
    let is_simple =
        |it: &Expr| matches!(it, Expr::Reference(it) if place::is_place(program, &it.expr));
    !statement.contains(|expr| match (program.marker(expr).as_deref(), expr) {
        // In `{:width$}` a reference will not do.
        (Some(Marker::Known(known)), _) if known.call.tokens.to_string().contains(&width) => true,
        (Some(Marker::Known(_)), _) if syntax::arguments(expr).into_iter().all(is_simple) => false,
        (Some(Marker::Known(_)), _) | (_, Expr::MethodCall(_) | Expr::Assign(_)) => {
            plan[var].mutable
        }
        _ => syntax::is_construct(expr),
    })
}

impl Writer<'_> {
    /// Binds the names that the statement goes through.
    pub(super) fn point(&mut self, statement: &Statement, out: &mut Out) {
        use How::{Assigned, Matched, Other, Updated};
        let usages = self.plan.usages.in_statement(statement);
        let may_skip = |usage: &&Usage| {
            let is_read = !matches!(usage.how, Assigned | Matched { .. } | Updated | Other);
            usage.around.is_conditional || !is_read
        };
        for root @ Use { var, .. } in usages.iter().map(|usage| usage.place.root) {
            let Some(&wanted) = self.reached.and_then(|reached| reached.get(&root)) else {
                continue;
            };
            let is_named = self.named.insert(var, wanted) == Some(wanted);
            let mut same = usages.iter().filter(|it| it.place.root.var == var);
            if wanted == Reached::Reference && (!is_named || self.plan[var].mutable) {
                op(out, Op::Lend(var));
            } else if !is_named {
                let is_full = !same.any(may_skip);
                op(out, Op::Point { var, is_full });
            }
        }
    }
}
