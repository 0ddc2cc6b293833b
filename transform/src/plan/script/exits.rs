//! The ways out of a scope: the end of its block, a `break`, or a jump to another label.

use syn::{Expr, Stmt};

use super::{Entry, Home, Out, Writer, op};
use crate::guess::temporaries::{may_extend, may_make_temporaries};
use crate::ir::marker::{Assumption, Marker};
use crate::ir::tree::{Block, Construct, Nested, Op, Statement, Target};
use crate::ir::{Program, Role, Var, pattern, place, query};
use crate::plan::{Mode, Plan};
use crate::syntax::{self, bare};

impl Writer<'_> {
    /// The variables of the frame to clear among those that `leave`, youngest first. One gets a
    /// guard instead if nothing `can_run` here, or if a younger value on the stack must go before
    /// it.
    fn cleared(&mut self, leave: impl Fn(usize, &Entry) -> bool, can_run: bool) -> Vec<Var> {
        let (mut is_blocked, mut cleared) = (!can_run, Vec::new());
        for (index, entry) in self.entries.iter().enumerate().rev() {
            match (entry.var, entry.home) {
                _ if entry.is_gone || !leave(index, entry) => {}
                (Some(var), Home::Stack) if self.may_drop(var) => is_blocked = true,
                (Some(var), _) if !self.has_drop(var) => {}
                (Some(var), Home::Frame) if !is_blocked || self.is_short() => cleared.push(var),
                (Some(var), Home::Frame) => _ = self.guarded.insert(var),
                _ => is_blocked = true,
            }
        }
        cleared
    }

    pub(super) fn end_of_block(&mut self, outside: usize, has_tail: bool, out: &mut Out) {
        let cleared = self.cleared(|index, _| index >= outside, !has_tail);
        match has_tail {
            true => self.late.extend(cleared),
            false => clear_each(cleared, out),
        }
    }

    /// The end of a statement, for its temporaries.
    pub(super) fn end(&mut self, vars: &[Var], out: &mut Out) {
        let is_there = |var| self.entries.iter().any(|it| it.var == var && !it.is_gone);
        let mut ended = Vec::from_iter(vars.iter().rev().copied());
        ended.retain(|&var| self.has_drop(var) && is_there(Some(var)));
        ended.iter().for_each(|&var| self.note_gone(var));
        match self.noisy > 0 && !ended.is_empty() && !self.is_short() {
            true => op(out, Op::Clear(ended)),
            false => clear_each(ended, out),
        }
    }

    pub(super) fn goto(&mut self, label: usize, out: &mut Out) {
        let (plan, next) = (self.plan, &self.plan.crossings[label]);
        // An operand's expression has taken it.
        let leaves = |var: Var| !plan[var].in_scope_at(label) && plan[var].role != Role::Operand;
        clear_each(self.cleared(|_, it| it.var.is_none_or(leaves), true), out);
        let mut on_stack = Vec::new();
        for entry in &self.entries {
            match (entry.var, entry.home) {
                (Some(var), Home::Stack) if next.keeps(var) => op(out, Op::Save(var)),
                (Some(var), Home::Stack) => on_stack.push(var),
                (Some(var), Home::GuardedFrame) if plan[var].in_scope_at(label) => {
                    op(out, Op::Keep(var))
                }
                _ => {}
            }
        }
        for release in plan.released.get(&label).into_iter().flatten() {
            match on_stack.contains(&release.var) {
                true => op(out, Op::Drop(release.var)),
                false => op(out, Op::Clear(vec![release.var])),
            }
        }
        let is_last = false;
        op(out, Op::Goto { label, is_last });
    }

    /// The number of entries that stay when the statement breaks out of a block, if it can.
    fn break_level(&self, statement: &Statement) -> Option<usize> {
        let level = |label| Some(self.open.iter().rfind(|(open, _)| *open == label)?.1);
        statement.breaks().into_iter().filter_map(level).min()
    }

    /// Clears what a `break` leaves, if its value runs no code that could still use that.
    pub(super) fn before_jumps(&mut self, statement: &Statement, out: &mut Out) {
        let jump = match statement {
            Statement::Plain(Stmt::Expr(expr, _)) => Some(bare(expr)),
            _ => None,
        };
        let is_simple = |value: &Option<Box<Expr>>| value.as_deref().is_none_or(query::is_literal);
        let returns = matches!(jump, Some(Expr::Return(jump)) if is_simple(&jump.expr));
        if let Some(level) = self.break_level(statement) {
            let can_run = matches!(jump, Some(Expr::Break(jump)) if is_simple(&jump.expr));
            let cleared = self.cleared(|index, _| index >= level, can_run);
            clear_each(cleared.into_iter().filter(|_| can_run), out);
        } else if returns && self.is_short() {
            clear_each(self.cleared(|_, _| true, true), out);
        }
    }

    /// `if done { break; }` as a construct, so that what it leaves can be cleared inside it.
    pub(super) fn opened(&self, statement: &Statement) -> Option<Statement> {
        let Statement::Plain(Stmt::Expr(Expr::If(branch), _)) = statement else {
            return None;
        };
        let stmts = &branch.then_branch.stmts;
        let is_cleared =
            |it: &Entry| it.home == Home::Frame && it.var.is_some_and(|var| self.has_drop(var));
        let leaving = &self.entries[self.break_level(statement)?..];
        let is_plain = branch.else_branch.is_none()
            && syntax::lets(&branch.cond).count() == 0
            && matches!(stmts.last(), Some(Stmt::Expr(Expr::Break(_), _)));
        if !is_plain || !leaving.iter().any(is_cleared) {
            return None;
        }
        let statements = stmts.iter().cloned().map(Statement::Plain).collect();
        let construct = Construct::If {
            keyword: branch.if_token,
            condition: (*branch.cond).clone(),
            then: Block::default().with(statements),
            otherwise: None,
        };
        Some(Statement::Nested(Nested {
            target: Target::Discard,
            construct,
            name: "If",
            span: branch.if_token.span,
        }))
    }
}

/// In `let size = rows.count();` only the method's name suggests a number. rustc is asked about a
/// variable that crosses a label, but any other may have a destructor after all.
pub fn is_unproven(plan: &Plan, var: Var) -> bool {
    plan.mode(var) == Mode::Local && plan[var].has_guessed_shape()
}

/// Whether the statement is a `let` that may leave a temporary on the stack.
pub fn extends_temporary(program: &Program, statement: &Statement) -> bool {
    match statement {
        Statement::Plain(Stmt::Local(syn::Local {
            pat,
            init: Some(init),
            ..
        })) => may_extend(program, pat, &init.expr),
        Statement::Nested(Nested {
            construct: Construct::LetElse(pat, value, _),
            ..
        }) => may_extend(program, pat, value),
        _ => false,
    }
}

/// Whether the construct has something on the stack while its block of this number runs.
pub fn keeps_temporaries(program: &Program, construct: &Construct, index: usize) -> bool {
    // In `Some(job) if let Ok(row) = table.lock().find(job) => ..` the guard keeps its own.
    let has_let = |test: &Expr| query::contains(test, |it| matches!(it, Expr::Let(_)));
    let (value, pat) = match (construct, construct.heads().first()) {
        (Construct::Match(_, arms), _) if arms[index].guard.iter().any(has_let) => return true,
        (Construct::Match(value, arms), _) => (value, Some(&arms[index].pat)),
        (Construct::If { .. }, Some(Expr::Let(test))) => {
            let is_known = index == 0 || pattern::misses_only_none(&test.pat);
            (&*test.expr, is_known.then_some(&*test.pat))
        }
        (_, head) => return head.is_some_and(|it| has_let(it)),
    };
    let is_taken_apart = |it: &Marker| matches!(it, Marker::Assumed(Assumption::TakenApart { .. }));
    let takes_all = |pat| {
        pattern::is_complete(program, pat)
            || program.marks(value, is_taken_apart)
                && pattern::is_complete_but_for_enums(program, pat)
    };
    let is_used_up = place::is_place(program, value) || pat.is_some_and(takes_all);
    !is_used_up || may_make_temporaries(program, value)
}

pub fn clear_each(vars: impl IntoIterator<Item = Var>, out: &mut Out) {
    for var in vars {
        op(out, Op::Clear(vec![var]));
    }
}
