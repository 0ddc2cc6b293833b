//! `let id = send().await?;` as one step of its arm: `let Done(id) = wait.resume(..)? else ..`.
//!
//! On a `Poll<Result<T, E>>`, std's `?` returns the error and gives a `Poll<T>`.

use syn::{Expr, Stmt};

use crate::ir::tree::{Block, Op, Statement};
use crate::ir::{Role, Use, Var, pattern};
use crate::plan::{Mode, Plan, Returning};

pub struct Question {
    /// The user's own, whose line a conversion of the error may record.
    pub mark: syn::Token![?],
    /// The variable that gets the value.
    pub result: Option<Var>,
}

/// Takes the statement out of the arm, if its first is such a `?` on the awaited output.
pub fn take(plan: &Plan, label: usize, block: &mut Block) -> Option<Question> {
    let from = plan.arms[label].from.as_ref()?;
    let output = from
        .result
        .filter(|&var| plan.program[var].role == Role::Operand && plan.mode(var) == Mode::Local)?;
    // The output may be a `Poll` itself, and there is no `?` for one inside another.
    let is_result = matches!(plan.returning, Returning::Inside { variant: "Ok", .. })
        && !plan.program.names.is_written("Poll");
    if !is_result || plan.program[from.slot].role != Role::Future {
        return None;
    }
    let only_names = |statement: &Statement| {
        matches!(
            statement,
            Statement::Op(Op::Copy(_) | Op::Point { .. } | Op::Take(_) | Op::Guard(_))
        )
    };
    let position = block.statements.iter().position(|it| !only_names(it))?;
    let (value, result) = match &block.statements[position] {
        Statement::Plain(Stmt::Expr(value, Some(_))) => (value, None),
        Statement::Plain(Stmt::Local(syn::Local {
            pat: pat @ syn::Pat::Ident(_),
            init:
                Some(syn::LocalInit {
                    expr,
                    diverge: None,
                    ..
                }),
            ..
        })) => (&**expr, Some(pattern::simple(pat)?)),
        _ => return None,
    };
    let Expr::Try(question) = value else {
        return None;
    };
    // The new variable would be declared before these, and so be dropped after them.
    let is_older = |statement: &Statement| matches!(statement, Statement::Op(Op::Take(var) | Op::Guard(var)) if !plan.program[*var].is_quiet());
    if Use::of(&question.expr)?.var != output
        || result.is_some() && block.statements[..position].iter().any(is_older)
    {
        return None;
    }
    let mark = question.question_token;
    block.statements.remove(position);
    Some(Question { mark, result })
}
