//! Takes out of a script the braces, clears and jumps that it turns out not to need.

use syn::{Expr, Stmt};

use super::exits::{extends_temporary, is_unproven};
use crate::guess::temporaries::may_have_temporaries;
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Nested, Op, Statement, Target};
use crate::ir::{Role, Var, query};
use crate::plan::{Mode, Plan};

pub fn tidied(plan: &Plan, mut block: Block) -> Block {
    flatten(plan, &mut block);
    end_with_jumps(plan, &mut block);
    block
}

fn flatten(plan: &Plan, block: &mut Block) {
    let mut rest: Vec<Statement> = Vec::new();
    // Backwards, so that each block knows whether any of the user's code follows it.
    let mut code_follows = block.passes;
    for mut statement in std::mem::take(&mut block.statements).into_iter().rev() {
        if let Statement::Nested(nested) = &mut statement {
            for inner in nested.construct.blocks_mut() {
                flatten(plan, inner);
            }
        }
        let is_ours = |op: &Op| matches!(op, Op::Save(_) | Op::Keep(_) | Op::Goto { .. });
        let is_code = !matches!(&statement, Statement::Op(op) if is_ours(op));
        match statement {
            Statement::Nested(Nested {
                construct: Construct::Block(None, inner),
                target,
                ..
            }) if keeps_value(plan, &inner, &target)
                && (!inner.passes
                    || only_leaves(&rest)
                    || ends_nothing(plan, &inner, code_follows)) =>
            {
                rest.extend(inner.statements.into_iter().rev());
            }
            Statement::Plain(Stmt::Expr(Expr::Block(mut inner), end))
                if only_has_statements(&inner, end.is_some()) =>
            {
                if let Some(Stmt::Expr(_, tail @ None)) = inner.block.stmts.last_mut() {
                    *tail = end;
                }
                rest.extend(inner.block.stmts.into_iter().rev().map(Statement::Plain));
            }
            statement => rest.push(statement),
        }
        code_follows |= is_code;
    }
    rest.reverse();
    block.statements = rest;
}

/// `{ first(); second(); }`, whose braces end no scope. With a `;` after them, the block may also
/// be empty, or end in an `if` or a `match`.
fn only_has_statements(block: &syn::ExprBlock, is_discarded: bool) -> bool {
    let stmts = &block.block.stmts;
    let can_stand_alone = |stmt: &Stmt| match stmt {
        Stmt::Expr(Expr::If(_) | Expr::Match(_), None) => is_discarded,
        stmt => matches!(stmt, Stmt::Expr(_, Some(_))),
    };
    let is_plain = block.label.is_none() && block.attrs.is_empty();
    is_plain && (is_discarded || !stmts.is_empty()) && stmts.iter().all(can_stand_alone)
}

/// Whether all that the statements do is leave the arm, which ends every scope in its turn.
fn only_leaves(statements: &[Statement]) -> bool {
    match statements {
        [Statement::Op(Op::Goto { .. })] => true,
        [Statement::Plain(Stmt::Expr(Expr::Return(jump), _))] => {
            jump.expr.as_deref().is_none_or(query::is_literal)
        }
        _ => false,
    }
}

/// Whether the block's value and imports mean the same without its braces.
fn keeps_value(plan: &Plan, block: &Block, target: &Target) -> bool {
    // Before 2024 a `match` arm drops the temporaries of its tail, and the user's braces around it
    // do not.
    let ends_temporaries = || match block.statements.last() {
        _ if !plan.program.edition.has_long_temporaries() || !block.has_tail() => false,
        Some(Statement::Plain(Stmt::Expr(tail, _))) => may_have_temporaries(&plan.program, tail),
        _ => true,
    };
    match target {
        _ if !block.imports.is_empty() => false,
        Target::Discard => !block.has_tail() || !block.passes,
        Target::Tail => block.braces.is_none() && !ends_temporaries(),
        Target::Let(_) => false,
    }
}

/// Whether the block's braces drop nothing, and hide no name from the code that follows.
fn ends_nothing(plan: &Plan, block: &Block, code_follows: bool) -> bool {
    let is_harmless = |var: Var| {
        let (it, mode) = (&plan[var], plan.mode(var));
        let has_no_drop =
            it.shape.has_no_drop() || mode == Mode::InPlace || it.role == Role::Operand;
        has_no_drop
            && !is_unproven(plan, var)
            && (mode != Mode::Local || !it.is_named() || !code_follows)
    };
    block.statements.iter().all(|statement| match statement {
        Statement::Op(Op::Guard(_)) | Statement::Plain(Stmt::Item(_)) => false,
        _ if extends_temporary(&plan.program, statement) => false,
        Statement::Op(Op::Take(var) | Op::Define(var, _)) => is_harmless(*var),
        Statement::Op(Op::Rebind(var) | Op::Receive(var)) => is_harmless(*var),
        Statement::Suspend(_) => true,
        other => other.declares().into_iter().all(is_harmless),
    })
}

/// Takes out `let reply = output;` if it comes first, since the resume can then say `Done(reply)`.
pub fn name_output_at_once(plan: &Plan, block: &mut Block) -> bool {
    let is_first = match block.statements.first() {
        Some(&Statement::Op(Op::Receive(var))) => plan.mode(var) != Mode::InPlace,
        _ => false,
    };
    if is_first {
        block.statements.remove(0);
    }
    is_first
}

/// The block is the last thing in its arm, so a jump at its end can be its value.
fn end_with_jumps(plan: &Plan, block: &mut Block) {
    let statements = &mut block.statements;
    if let Some(position) = statements.iter().position(|it| is_early_jump(plan, it)) {
        let rest = Block::default().with(statements.split_off(position + 1));
        if let Some(Statement::Nested(nested)) = statements.last_mut()
            && let Construct::If { otherwise, .. } = &mut nested.construct
        {
            *otherwise = Some(rest);
        }
    }
    let has_value =
        |construct: &Construct| construct.label().is_none() && !construct.can_be_skipped();
    match statements.last_mut() {
        Some(Statement::Op(Op::Goto { is_last, .. })) => *is_last = true,
        Some(Statement::Nested(nested)) if has_value(&nested.construct) => {
            nested.target = Target::Tail;
            for inner in nested.construct.blocks_mut() {
                end_with_jumps(plan, inner);
            }
        }
        _ => {}
    }
}

/// Whether it is `if test { ..jump }`, with a test that leaves no temporary for an `else` to keep.
fn is_early_jump(plan: &Plan, statement: &Statement) -> bool {
    let Statement::Nested(Nested {
        target, construct, ..
    }) = statement
    else {
        return false;
    };
    let is_next = |marker: &Marker| matches!(marker, Marker::Next);
    let is_plain = |condition: &Expr| match condition {
        Expr::Let(test) if plan.program.marks(&test.expr, is_next) => true,
        Expr::Let(_) => !may_have_temporaries(&plan.program, condition),
        _ => true,
    };
    match (target, construct, &construct.blocks()[..]) {
        (Target::Discard, Construct::If { condition, .. }, [then]) if !then.passes => {
            then.all().any(|inner| inner.goes_to().is_some()) && is_plain(condition)
        }
        _ => false,
    }
}
