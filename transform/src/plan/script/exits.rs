//! The ways out of a scope: the end of its block, a `break`, or a jump to another label.

use syn::{Expr, Stmt};

use super::{Entry, Home, Out, Writer, op};
use crate::guess::temporaries::may_have_temporaries;
use crate::ir::marker::{Assumption, Marker};
use crate::ir::tree::{Block, Construct, Nested, Op, Statement, Target};
use crate::ir::{Role, Var, pattern, place, query, reach};
use crate::syntax::{self, bare};

/// Whether control can leave the block while the arm goes on.
pub fn is_left(block: &Block) -> bool {
    let mut breaks = false;
    block.each(&mut |statement| breaks |= !statement.breaks().is_empty());
    breaks || block.passes
}

impl Writer<'_> {
    /// Clears the variables of the frame among those that `leave`, youngest first. One gets a guard
    /// instead if nothing `can_run` here, or if a younger value on the stack must go before it.
    fn clear(&mut self, leave: impl Fn(usize, &Entry) -> bool, can_run: bool) -> Vec<Var> {
        let (mut is_blocked, mut cleared) = (!can_run, Vec::new());
        let leaving = self
            .entries
            .iter()
            .enumerate()
            .rev()
            .filter(|(index, entry)| leave(*index, entry));
        for (_, entry) in leaving.filter(|(_, entry)| !entry.is_gone) {
            match (entry.var, entry.home) {
                (Some(var), _) if !self.has_drop(var) => {}
                (Some(var), Home::Frame) if is_blocked && self.reached.is_some() => {
                    _ = self.guarded.insert(var)
                }
                (Some(var), Home::Frame) => cleared.push(var),
                (Some(var), Home::Stack) if self.plan.program[var].shape.is_closed() => {}
                _ => is_blocked = true,
            }
        }
        cleared
    }

    pub(super) fn end_of_block(&mut self, outside: usize, has_tail: bool, out: &mut Out) {
        let cleared = self.clear(|index, _| index >= outside, !has_tail);
        match has_tail {
            true => self.late.extend(cleared),
            false => clear_each(cleared, out),
        }
    }

    /// The end of a statement, for its temporaries.
    pub(super) fn end(&mut self, vars: &[Var], out: &mut Out) {
        let is_there = |var: &Var| {
            self.has_drop(*var)
                && self
                    .entries
                    .iter()
                    .any(|entry| entry.var == Some(*var) && !entry.is_gone)
        };
        let ended: Vec<Var> = vars.iter().rev().copied().filter(is_there).collect();
        ended.iter().for_each(|&var| self.note_gone(var));
        match self.noisy > 0 && !ended.is_empty() && !self.is_short() {
            true => op(out, Op::Clear(ended)),
            false => clear_each(ended, out),
        }
    }

    pub(super) fn goto(&mut self, label: usize, out: &mut Out) {
        let (plan, program) = (self.plan, &self.plan.program);
        // An operand's expression has taken it.
        let leaves =
            |var: Var| !program[var].in_scope_at(label) && program[var].role != Role::Operand;
        let cleared = self.clear(|_, entry| entry.var.is_none_or(leaves), true);
        clear_each(cleared, out);
        for entry in &self.entries {
            match (entry.var, entry.home) {
                (Some(var), Home::Stack) if plan.crossings[label].keeps(var) => {
                    op(out, Op::Save(var))
                }
                (Some(var), Home::GuardedFrame) if program[var].in_scope_at(label) => {
                    op(out, Op::Keep(var))
                }
                _ => {}
            }
        }
        for var in plan
            .released
            .get(&label)
            .into_iter()
            .flatten()
            .map(|release| release.var)
        {
            let is_on_stack = self
                .entries
                .iter()
                .any(|entry| entry.var == Some(var) && entry.home == Home::Stack);
            op(
                out,
                if is_on_stack {
                    Op::Drop(var)
                } else {
                    Op::Clear(vec![var])
                },
            );
        }
        op(
            out,
            Op::Goto {
                label,
                is_last: false,
            },
        );
    }

    /// The number of entries that stay when the statement breaks out of a block, if it can.
    fn break_level(&self, statement: &Statement) -> Option<usize> {
        let level =
            |label: syn::Lifetime| Some(self.open.iter().rfind(|(open, _)| *open == label)?.1);
        statement.breaks().into_iter().filter_map(level).min()
    }

    pub(super) fn before_jumps(&mut self, statement: &Statement, out: &mut Out) {
        let jump = match statement {
            Statement::Plain(Stmt::Expr(expr, _)) => Some(bare(expr)),
            _ => None,
        };
        let is_simple = |value: &Option<Box<Expr>>| value.as_deref().is_none_or(query::is_literal);
        if let Some(level) = self.break_level(statement) {
            let can_run = matches!(jump, Some(Expr::Break(jump)) if is_simple(&jump.expr));
            let cleared = self.clear(|index, _| index >= level, can_run);
            clear_each(cleared.into_iter().filter(|_| can_run).collect(), out);
        } else if self.is_short()
            && matches!(jump, Some(Expr::Return(jump)) if is_simple(&jump.expr))
        {
            let cleared = self.clear(|_, _| true, true);
            clear_each(cleared, out);
        }
    }

    /// `if done { break; }` as a construct, so that what it leaves can be cleared inside it.
    pub(super) fn opened(&self, statement: &Statement) -> Option<Statement> {
        let Statement::Plain(Stmt::Expr(Expr::If(branch), _)) = statement else {
            return None;
        };
        let level = self.break_level(statement)?;
        let is_cleared = |entry: &Entry| {
            entry.home == Home::Frame && entry.var.is_some_and(|var| self.has_drop(var))
        };
        let stmts = &branch.then_branch.stmts;
        let is_plain = branch.else_branch.is_none()
            && !syntax::conjuncts(&branch.cond)
                .iter()
                .any(|link| matches!(link, Expr::Let(_)))
            && matches!(stmts.last(), Some(Stmt::Expr(Expr::Break(_), _)));
        (is_plain && self.entries[level..].iter().any(is_cleared)).then(|| {
            let then = Block {
                statements: stmts.iter().cloned().map(Statement::Plain).collect(),
                passes: !stmts
                    .iter()
                    .any(|stmt| reach::diverges(&self.plan.program, stmt)),
                ..Block::default()
            };
            let (keyword, condition) = (branch.if_token, (*branch.cond).clone());
            let construct = Construct::If {
                keyword,
                condition,
                then,
                otherwise: None,
            };
            Statement::Nested(Nested {
                target: Target::Discard,
                construct,
                name: "If",
                span: keyword.span,
            })
        })
    }

    /// Whether the construct has something on the stack while its block of this number runs.
    pub(super) fn keeps_temporaries(&self, construct: &Construct, index: usize) -> bool {
        let program = &self.plan.program;
        let (value, pat) = match construct {
            Construct::Match(value, arms) => (value, Some(&arms[index].pat)),
            Construct::If {
                condition: Expr::Let(test),
                ..
            } if index == 0 || pattern::misses_only_none(&test.pat) => {
                (&*test.expr, Some(&*test.pat))
            }
            Construct::If {
                condition: Expr::Let(test),
                ..
            } => (&*test.expr, None),
            _ => return false,
        };
        let is_taken_apart = matches!(
            program.marker(value).as_deref(),
            Some(Marker::Assumed(Assumption::TakenApart { .. }))
        );
        let is_used_up = place::is_place(program, value)
            || is_taken_apart
                && pat.is_some_and(|pat| pattern::is_complete_but_for_enums(program, pat))
            || pat.is_some_and(|pat| pattern::is_complete(program, pat));
        !is_used_up || may_have_temporaries(program, value)
    }
}

fn clear_each(vars: Vec<Var>, out: &mut Out) {
    vars.into_iter()
        .for_each(|var| op(out, Op::Clear(vec![var])));
}
