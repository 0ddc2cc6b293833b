//! What an arm has moved for certain. Such a variable needs no `clear()`, and forces no guard on
//! others.

use syn::{Expr, Stmt};

use super::Writer;
use crate::ir::tree::Statement;
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var, pattern, place, query};
use crate::plan::Plan;
use crate::syntax::{self, bare};

impl Writer<'_> {
    /// After `send(message)` nothing is left to drop, whether that moved `message` or copied it.
    pub(super) fn note_moves(&mut self, statement: &Statement) {
        let mut moved = statement.uses();
        moved.retain(|&mention| is_move(self.plan, mention));
        if let Statement::Plain(Stmt::Local(local)) = statement {
            moved.extend(
                local
                    .init
                    .iter()
                    .flat_map(|it| captured(self.plan, &it.expr)),
            );
        }
        moved.retain(|mention| self.is_set_once(mention.var));
        moved.iter().for_each(|mention| self.note_gone(mention.var));
    }

    pub(super) fn note_gone(&mut self, var: Var) {
        if let Some(entry) = self.entries.iter_mut().rfind(|it| it.var == Some(var)) {
            self.noisy -= usize::from(std::mem::take(&mut entry.is_noisy));
            entry.is_gone = true;
        }
    }

    /// If the statement declares a variable, how many values with a visible drop leave the stack to
    /// fill it. In `operand = total;`, `total` is gone by the time that `operand` has anything to
    /// drop.
    pub(super) fn moved_into(&self, statement: &Statement, rest: &[Statement]) -> usize {
        let var = match *statement {
            Statement::Declare(var) if !self.plan[var].is_named() => var,
            _ => return 0,
        };
        let runs = |it: &&Statement| !matches!(it, Statement::Declare(_) | Statement::Proof(_));
        let mut moved = Vec::new();
        for expr in rest
            .iter()
            .find(runs)
            .map_or(Vec::new(), Statement::expressions)
        {
            let (place, value) = match (expr, syntax::arguments(expr).as_slice()) {
                (Expr::Assign(assign), _) => (&*assign.left, &*assign.right),
                (_, &[place, value]) if place::is_hold(&self.plan.program, expr) => (place, value),
                _ => continue,
            };
            if Use::of(place).is_some_and(|it| it.var == var) {
                moved.extend(query::mentions(value));
            }
        }
        moved.retain(|&it| is_move(self.plan, it) && self.is_set_once(it.var));
        let noisy = self.entries.iter().filter(|entry| entry.is_noisy);
        let is_moved = |var: &Var| moved.iter().any(|it| it.var == *var);
        noisy.filter_map(|it| it.var).filter(is_moved).count()
    }

    fn is_set_once(&self, var: Var) -> bool {
        use How::{Assigned, Value};
        let variable = &self.plan[var];
        let is_passed_on = || {
            let hows = Vec::from_iter(self.plan.usages.of_variable(var).map(|it| &it.how));
            matches!(hows[..], [Assigned, Value] | [Value, Assigned])
        };
        !variable.mutable && !variable.deferred && !variable.is_temporary()
            || !variable.is_named() && !self.is_short() && is_passed_on()
    }
}

fn is_move(plan: &Plan, mention: Use) -> bool {
    let Some(Usage { place, how, around }) = plan.usages.get(mention) else {
        return false;
    };
    let is_complete = |pat| pattern::is_complete(&plan.program, pat);
    let takes_all = match how {
        How::Matched {
            patterns, guarded, ..
        } if plan[mention.var].role == Role::Operand => {
            guarded.is_empty() && patterns.iter().all(is_complete)
        }
        _ => matches!(how, How::Value),
    };
    takes_all && place.is_whole() && !around.is_conditional
}

/// What `spawn(async move { db.count().await })` takes whole.
fn captured(plan: &Plan, expr: &Expr) -> Vec<Use> {
    let is_whole = |usage: &Usage| {
        let may_take_part = matches!(usage.how, How::Matched { .. } | How::Base(..));
        usage.place.is_whole() && !usage.around.in_macro && !may_take_part
    };
    match bare(expr) {
        // After `declare!(db);` in the closure, `db` may be another variable.
        closure if syntax::is_move(closure) && !query::has_unknown(&plan.program, closure) => {
            let mentions = query::mentions(closure).into_iter();
            Vec::from_iter(mentions.filter(|&it| plan.usages.get(it).is_some_and(is_whole)))
        }
        Expr::Call(call) if plan.program.marker(expr).is_none() => {
            call.args.iter().flat_map(|it| captured(plan, it)).collect()
        }
        _ => Vec::new(),
    }
}
