//! Names for the variables that stay in the frame, so that `list.push(x)` becomes `(*list).push(x)`.

use std::collections::{HashMap, HashSet};

use syn::Expr;

use super::{Out, Writer, op};
use crate::ir::marker::Marker;
use crate::ir::query::{self, Piece};
use crate::ir::tree::{Op, Statement};
use crate::ir::usage::{How, Usage};
use crate::ir::{Use, Var, place};
use crate::plan::Plan;
use crate::plan::actions::Action;
use crate::plan::modes::Mode;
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
    let mut reached = HashMap::new();
    plan.labelled.each(&mut |statement| {
        let usages: Vec<&Usage> = statement
            .uses()
            .into_iter()
            .filter_map(|mention| plan.usages.get(mention))
            .collect();
        for usage in usages.iter().filter(|usage| needs_name(plan, usage)) {
            let var = usage.place.root.var;
            let mut same = usages.iter().filter(|other| other.place.root.var == var);
            let is_printed = same.all(|other| matches!(other.how, How::Formatted))
                && can_lend(plan, statement, var);
            reached.insert(
                usage.place.root,
                if is_printed {
                    Reached::Reference
                } else {
                    Reached::Pointer
                },
            );
        }
    });
    // A name is not worth a line for one use.
    let mut repeated = HashSet::new();
    for arm in &plan.arms {
        let mut by_var: HashMap<Var, Vec<Use>> = HashMap::new();
        arm.block.each(&mut |statement| {
            for mention in statement
                .uses()
                .into_iter()
                .filter(|it| reached.contains_key(it))
            {
                by_var.entry(mention.var).or_default().push(mention);
            }
        });
        let is_worth = |(var, uses): &(Var, Vec<Use>)| {
            (uses.len() > 1 || arm.declared.contains(var)) && !plan.leftovers.contains(var)
        };
        repeated.extend(
            by_var
                .into_iter()
                .filter(is_worth)
                .flat_map(|(_, uses)| uses),
        );
    }
    let is_shown = |mention: &Use| {
        plan.usages
            .get(*mention)
            .is_some_and(|it| it.around.in_macro)
    };
    reached.retain(|mention, _| repeated.contains(mention) || is_shown(mention));
    reached
}

fn needs_name(plan: &Plan, usage: &Usage) -> bool {
    let (mention, around) = (usage.place.root, usage.around);
    let is_place = match plan.actions.of_use.get(&mention) {
        None => {
            !(matches!(usage.how, How::Assigned) && usage.place.is_whole()
                || matches!(usage.how, How::Tokens))
        }
        Some(action) => matches!(action, Action::Extract(_)),
    };
    is_place
        && plan.mode(mention.var) == Mode::InPlace
        && plan.program[mention.var].is_named()
        && around.closures == 0
        && !around.in_block
        && !around.in_own_guard
}

/// Whether the variable can be borrowed from the start of the statement.
fn can_lend(plan: &Plan, statement: &Statement, var: Var) -> bool {
    let (program, name) = (&plan.program, &plan.program[var].ident);
    let is_simple = |argument: &Expr| matches!(argument, Expr::Reference(borrow) if place::is_place(program, &borrow.expr));
    let objects = |expr: &Expr| match program.marker(expr).as_deref() {
        // In `{:width$}` a reference will not do.
        Some(Marker::Known(known))
            if known.call.tokens.to_string().contains(&format!("{name}$")) =>
        {
            true
        }
        Some(Marker::Known(_)) => {
            program[var].mutable && !syntax::arguments(expr).into_iter().all(is_simple)
        }
        _ => {
            syntax::is_construct(expr)
                || program[var].mutable && matches!(expr, Expr::MethodCall(_) | Expr::Assign(_))
        }
    };
    !statement
        .code()
        .iter()
        .any(|code: &Piece| query::contains(code, objects))
}

impl Writer<'_> {
    /// Binds the names that the statement goes through.
    pub(super) fn point(&mut self, statement: &Statement, out: &mut Out) {
        let Some(reached) = self.reached else { return };
        let uses = statement.uses();
        for (mention, &wanted) in uses
            .iter()
            .filter_map(|mention| Some((mention, reached.get(mention)?)))
        {
            let var = mention.var;
            let is_read = |usage: &Usage| {
                !usage.around.is_conditional
                    && !matches!(
                        usage.how,
                        How::Assigned | How::Matched { .. } | How::Updated | How::Other
                    )
            };
            let mut usages = uses
                .iter()
                .filter(|other| other.var == var)
                .filter_map(|&other| self.plan.usages.get(other));
            match (self.named.insert(var, wanted), wanted) {
                (Some(Reached::Pointer), Reached::Pointer) => {}
                (Some(Reached::Reference), Reached::Reference)
                    if !self.plan.program[var].mutable => {}
                (_, Reached::Reference) => op(out, Op::Lend(var)),
                (_, Reached::Pointer) => op(
                    out,
                    Op::Point {
                        var,
                        is_full: usages.all(is_read),
                    },
                ),
            }
        }
    }
}
