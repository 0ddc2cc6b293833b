//! `let id = send().await?;` as one step of its arm: `let Done(id) = wait.resume(..)? else ..`.
//!
//! On a `Poll<Result<T, E>>`, std's `?` returns the error and gives a `Poll<T>`.

use syn::{Expr, Pat, Stmt};

use crate::ir::tree::{Block, Op, Statement};
use crate::ir::{Role, Use, Var, marker::Marker, pattern};
use crate::plan::{Mode, Plan};

pub struct Question {
    /// The user's own, whose line a conversion of the error may record.
    pub mark: syn::Token![?],
    /// The variable that gets the value.
    pub result: Option<Var>,
}

/// Takes the statement out of the arm, if its first is such a `?` on the awaited output.
pub fn take(plan: &Plan, label: usize, block: &mut Block) -> Option<Question> {
    let from = plan.arms[label].from.as_ref()?;
    let is_operand = |&var: &Var| plan[var].role == Role::Operand && plan.mode(var) == Mode::Local;
    let output = from.result.filter(is_operand)?;
    // The output may be a `Poll` itself, and there is no `?` for one inside another.
    let is_result = plan.returning.is_result() && !plan.program.names.is_written("Poll");
    let is_join = plan.program.marks(&from.awaited, Marker::is_join);
    if !is_result || is_join || plan[from.slot].role != Role::Future {
        return None;
    }
    let mut has_older = false;
    for (position, statement) in block.statements.iter().enumerate() {
        let (value, result) = match statement {
            Statement::Op(Op::Copy(_) | Op::Point { .. }) => continue,
            Statement::Op(Op::Take(var) | Op::Guard(var)) => {
                has_older |= !plan[*var].is_quiet();
                continue;
            }
            Statement::Plain(Stmt::Expr(value, Some(_))) => (value, None),
            // The new variable would be declared before an older one, and so be dropped after it.
            Statement::Plain(Stmt::Local(it)) if matches!(it.pat, Pat::Ident(_)) && !has_older => {
                let init = it.init.as_ref().filter(|init| init.diverge.is_none())?;
                (&*init.expr, Some(pattern::simple(&it.pat)?))
            }
            _ => break,
        };
        let Expr::Try(question) = value else { break };
        let mark = question.question_token;
        Use::of(&question.expr).filter(|it| it.var == output)?;
        block.statements.remove(position);
        return Some(Question { mark, result });
    }
    None
}
