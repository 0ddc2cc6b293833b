//! Takes out of a script the braces, guards and jumps that it turns out not to need.

use syn::{Expr, Stmt};

use crate::guess::temporaries::may_have_temporaries;
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Nested, Op, Statement, Target};
use crate::ir::{Role, Var, query};
use crate::plan::Plan;
use crate::plan::modes::Mode;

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
            nested
                .construct
                .blocks_mut()
                .into_iter()
                .for_each(|inner| flatten(plan, inner));
        }
        unwrap_only_construct(&mut statement);
        let is_code = !matches!(
            statement,
            Statement::Op(Op::Save(_) | Op::Keep(_) | Op::Goto { .. })
        );
        match statement {
            Statement::Nested(Nested {
                construct: Construct::Block(None, inner),
                target,
                ..
            }) if can_open(plan, &inner, &target, code_follows, only_leaves(&rest)) => {
                rest.extend(inner.statements.into_iter().rev());
            }
            Statement::Plain(Stmt::Expr(Expr::Block(inner), _)) if only_has_statements(&inner) => {
                rest.extend(inner.block.stmts.into_iter().rev().map(Statement::Plain));
            }
            statement => rest.push(statement),
        }
        code_follows |= is_code;
    }
    rest.reverse();
    block.statements = without_idle_guards(rest);
}

/// `{ first(); second(); }`, whose braces end no scope.
fn only_has_statements(block: &syn::ExprBlock) -> bool {
    let stmts = &block.block.stmts;
    block.label.is_none()
        && block.attrs.is_empty()
        && !stmts.is_empty()
        && stmts
            .iter()
            .all(|stmt| matches!(stmt, Stmt::Expr(_, Some(_))))
}

/// `{ match .. {} };` as `match .. {};`
fn unwrap_only_construct(statement: &mut Statement) {
    if let Statement::Nested(Nested {
        construct: Construct::Block(None, inner),
        target: Target::Discard,
        ..
    }) = statement
        && let [
            Statement::Nested(
                only @ Nested {
                    target: Target::Tail,
                    ..
                },
            ),
        ] = inner.statements.as_slice()
        && inner.imports.is_empty()
    {
        *statement = Statement::Nested(Nested {
            target: Target::Discard,
            ..only.clone()
        });
    }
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

/// Whether the block's statements mean the same without its braces.
fn can_open(
    plan: &Plan,
    block: &Block,
    target: &Target,
    code_follows: bool,
    is_last: bool,
) -> bool {
    let is_harmless = |var: Var| {
        let (variable, is_promoted) = (&plan.program[var], plan.mode(var) != Mode::Local);
        let has_no_drop = variable.shape.has_no_drop()
            || plan.mode(var) == Mode::InPlace
            || variable.role == Role::Operand;
        has_no_drop && (is_promoted || !variable.is_named() || !code_follows)
    };
    let declares_nothing = |statement: &Statement| match statement {
        Statement::Op(Op::Guard(_)) | Statement::Plain(Stmt::Item(_)) => false,
        Statement::Op(Op::Take(var) | Op::Define(var, _) | Op::Rebind(var) | Op::Receive(var)) => {
            is_harmless(*var)
        }
        Statement::Suspend(_) => true,
        other => other.declares().into_iter().all(is_harmless),
    };
    let keeps_value = match target {
        Target::Discard => !block.has_tail() || !block.passes,
        Target::Tail => block.braces.is_none() && !ends_temporaries(plan, block),
        Target::Let(_) => false,
    };
    keeps_value
        && block.imports.is_empty()
        && (!block.passes || is_last || block.statements.iter().all(declares_nothing))
}

/// Before 2024 a `match` arm drops the temporaries of its tail, and the user's braces around it do not.
fn ends_temporaries(plan: &Plan, block: &Block) -> bool {
    plan.program.edition.has_long_temporaries()
        && block.has_tail()
        && match block.statements.last() {
            Some(Statement::Plain(Stmt::Expr(tail, _))) => {
                may_have_temporaries(&plan.program, tail)
            }
            _ => true,
        }
}

/// A guard does nothing if it is forgotten before any code has run.
fn without_idle_guards(statements: Vec<Statement>) -> Vec<Statement> {
    let (mut kept, mut idle) = (Vec::new(), std::collections::HashMap::new());
    for statement in statements {
        match statement {
            Statement::Op(Op::Guard(var)) => _ = idle.insert(var, kept.len()),
            Statement::Op(Op::Keep(var)) if idle.contains_key(&var) => {
                kept[idle[&var]] = None;
                continue;
            }
            Statement::Op(
                Op::Take(_)
                | Op::Copy(_)
                | Op::Save(_)
                | Op::Keep(_)
                | Op::Rebind(_)
                | Op::Receive(_),
            ) => {}
            _ => idle.clear(),
        }
        kept.push(Some(statement));
    }
    kept.into_iter().flatten().collect()
}

/// The block is the last thing in its arm, so a jump at its end can be its value.
fn end_with_jumps(plan: &Plan, block: &mut Block) {
    if let Some(position) = block
        .statements
        .iter()
        .position(|statement| leaves_rest_to_else(plan, statement))
    {
        let rest = Block {
            statements: block.statements.split_off(position + 1),
            ..Block::default()
        };
        if let Some(Statement::Nested(Nested {
            construct: Construct::If { otherwise, .. },
            ..
        })) = block.statements.last_mut()
        {
            *otherwise = Some(rest);
        }
    }
    match block.statements.last_mut() {
        Some(Statement::Op(Op::Goto { is_last, .. })) => *is_last = true,
        Some(Statement::Nested(nested))
            if nested.construct.label().is_none() && !nested.construct.can_be_skipped() =>
        {
            nested.target = Target::Tail;
            nested
                .construct
                .blocks_mut()
                .into_iter()
                .for_each(|inner| end_with_jumps(plan, inner));
        }
        _ => {}
    }
}

/// Whether it is `if test { ..jump }`, with a test that leaves no temporary for an `else` to keep.
fn leaves_rest_to_else(plan: &Plan, statement: &Statement) -> bool {
    let Statement::Nested(Nested {
        construct:
            Construct::If {
                condition,
                then,
                otherwise: None,
                ..
            },
        target: Target::Discard,
        ..
    }) = statement
    else {
        return false;
    };
    let mut jumps = false;
    then.each(&mut |inner| jumps |= inner.goes_to().is_some());
    let is_plain = match condition {
        Expr::Let(test) => {
            matches!(
                plan.program.marker(&test.expr).as_deref(),
                Some(Marker::Next)
            ) || !may_have_temporaries(&plan.program, condition)
        }
        _ => true,
    };
    jumps && is_plain && !then.passes
}
