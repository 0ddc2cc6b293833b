//! Where control cannot go on. Every pass asks here, so all agree on what is reachable.

use syn::{Expr, Stmt};

use super::Program;
use crate::syntax::{bare, otherwise};

/// Whether the syntax shows that control does not go on after the statement.
pub fn diverges(program: &Program, stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Expr(expr, _) if never_ends(program, expr))
}

pub fn never_ends(program: &Program, expr: &Expr) -> bool {
    let block_never_ends =
        |block: &syn::Block| block.stmts.iter().any(|stmt| diverges(program, stmt));
    match bare(expr) {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Block(inner) => inner.label.is_none() && block_never_ends(&inner.block),
        Expr::Unsafe(inner) => block_never_ends(&inner.block),
        Expr::Match(choice) => choice.arms.iter().all(|arm| never_ends(program, &arm.body)),
        Expr::If(branch) => {
            block_never_ends(&branch.then_branch)
                && otherwise(branch).is_some_and(|other| never_ends(program, other))
        }
        expr => program.marker(expr).is_some_and(|marker| marker.diverges()),
    }
}
