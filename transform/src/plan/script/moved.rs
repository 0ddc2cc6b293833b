//! What an arm has moved for certain. Such a variable needs no `clear()`, and forces no guard on others.

use syn::{Expr, Stmt};

use super::Writer;
use crate::ir::tree::Statement;
use crate::ir::usage::How;
use crate::ir::{Role, Use, Var, pattern, place, query};
use crate::syntax::{self, bare};

impl Writer<'_> {
    /// After `send(message)` nothing is left to drop, whether that moved `message` or copied it.
    pub(super) fn note_moves(&mut self, statement: &Statement) {
        let mut moved = statement.uses();
        moved.retain(|&mention| self.is_move(mention));
        if let Statement::Plain(Stmt::Local(syn::Local {
            init: Some(init), ..
        })) = statement
        {
            moved.extend(self.captured(&init.expr));
        }
        for mention in moved {
            if self.is_set_once(mention.var) {
                self.note_gone(mention.var);
            }
        }
    }

    pub(super) fn note_gone(&mut self, var: Var) {
        if let Some(entry) = self
            .entries
            .iter_mut()
            .rfind(|entry| entry.var == Some(var))
        {
            self.noisy -= usize::from(std::mem::take(&mut entry.is_noisy));
            entry.is_gone = true;
        }
    }

    /// If the statement declares a variable, how many values with a visible drop leave the stack to
    /// fill it. In `operand = total;`, `total` is gone by the time that `operand` has anything to drop.
    pub(super) fn moved_into(&self, statement: &Statement, rest: &[Statement]) -> usize {
        let &Statement::Declare(var) = statement else {
            return 0;
        };
        let is_var = |expr: &Expr| Use::of(expr).is_some_and(|it| it.var == var);
        let mut moved = Vec::new();
        let mut note = |part: &Expr| match part {
            Expr::Assign(assign) if is_var(&assign.left) => {
                moved.extend(query::mentions(&*assign.right))
            }
            _ if place::is_hold(&self.plan.program, part) && is_var(syntax::arguments(part)[0]) => {
                moved.extend(query::mentions(syntax::arguments(part)[1]));
            }
            _ => {}
        };
        let next = rest
            .iter()
            .find(|it| !matches!(it, Statement::Declare(_) | Statement::Proof(_)));
        for code in next.iter().flat_map(|it| it.code()) {
            query::each(&code, &mut note);
        }
        let is_moved = |var: Var| {
            self.is_set_once(var) && moved.iter().any(|&it| it.var == var && self.is_move(it))
        };
        let is_named = self.plan.program[var].is_named();
        self.entries
            .iter()
            .filter(|entry| !is_named && entry.is_noisy && entry.var.is_some_and(is_moved))
            .count()
    }

    fn is_move(&self, mention: Use) -> bool {
        let program = &self.plan.program;
        self.plan.usages.get(mention).is_some_and(|usage| {
            let takes_all = match &usage.how {
                How::Value => true,
                How::Matched {
                    patterns, guarded, ..
                } => {
                    program[mention.var].role == Role::Operand
                        && guarded.is_empty()
                        && patterns
                            .iter()
                            .all(|pat| pattern::is_complete(program, pat))
                }
                _ => false,
            };
            takes_all && usage.place.is_whole() && !usage.around.is_conditional
        })
    }

    /// What `spawn(async move { db.count().await })` takes whole.
    fn captured(&self, expr: &Expr) -> Vec<Use> {
        let is_whole = |mention: &Use| {
            self.plan.usages.get(*mention).is_some_and(|usage| {
                usage.place.path.is_empty()
                    && usage.place.is_whole()
                    && !usage.around.in_macro
                    && !matches!(usage.how, How::Matched { .. } | How::Base(..) | How::Tokens)
            })
        };
        match bare(expr) {
            closure if syntax::is_move(closure) => query::mentions(closure)
                .into_iter()
                .filter(is_whole)
                .collect(),
            Expr::Call(call) if self.plan.program.marker(expr).is_none() => {
                call.args.iter().flat_map(|it| self.captured(it)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_set_once(&self, var: Var) -> bool {
        let variable = &self.plan.program[var];
        let is_passed_on = || {
            let hows = Vec::from_iter(self.plan.usages.of_variable(var).map(|it| &it.how));
            matches!(
                hows[..],
                [How::Assigned, How::Value] | [How::Value, How::Assigned]
            )
        };
        !variable.is_named() && !self.is_short() && is_passed_on()
            || !variable.mutable && !variable.deferred && !variable.is_temporary()
    }
}
