//! Whether the code goes on, after a branch of a `select!` has won or a `timeout` has run out.

use syn::{Block, Expr, Pat, Stmt};

use super::extent::Extent;
use super::imports::{last_name, lists};

/// How a piece of code ends. Each leaves more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// It goes on, in the loop around it if there is one.
    Stays,
    /// It leaves that loop.
    Breaks,
    /// It leaves all loops.
    Returns,
    /// It leaves with an error or a panic.
    Fails,
}

impl Exit {
    /// That of an expression.
    pub fn of(expression: &Expr) -> Exit {
        match expression {
            Expr::Block(it) => Exit::of_block(&it.block),
            Expr::Break(it) if it.label.is_none() => Exit::Breaks,
            Expr::Break(_) => Exit::Returns,
            Expr::Return(it) => Exit::Returns.max(it.expr.as_deref().map_or(Exit::Stays, Exit::of)),
            Expr::Try(it) => Exit::of(&it.expr),
            Expr::Macro(it) => Exit::of_macro(&it.mac),
            Expr::Call(it) if matches!(&*it.func, Expr::Path(it) if it.path.is_ident("Err")) => {
                Exit::Fails
            }
            _ => Exit::Stays,
        }
    }

    fn of_block(block: &Block) -> Exit {
        match block.stmts.last() {
            Some(Stmt::Expr(last, _)) => Exit::of(last),
            Some(Stmt::Macro(last)) => Exit::of_macro(&last.mac),
            _ => Exit::Stays,
        }
    }

    fn of_macro(call: &syn::Macro) -> Exit {
        match lists("bail panic unreachable", &last_name(&call.path)) {
            true => Exit::Fails,
            false => Exit::Stays,
        }
    }
}

/// If the expression tests a result: where that comes from, and what an `Err` leads to.
pub fn on_failure(expression: &Expr) -> Option<(Extent, Exit)> {
    let (result, exit) = match expression {
        Expr::Try(it) => (&it.expr, Exit::Fails),
        Expr::MethodCall(it) if it.method == "unwrap" || it.method == "expect" => {
            (&it.receiver, Exit::Fails)
        }
        Expr::While(it) if !asks_for_error(&it.cond) => (&it.cond, Exit::Breaks),
        Expr::If(it) if asks_for_error(&it.cond) => (&it.cond, Exit::of_block(&it.then_branch)),
        Expr::If(it) => (&it.cond, Exit::of(&it.else_branch.as_ref()?.1)),
        Expr::Match(it) => {
            let arm = it.arms.iter().find(|arm| is_error(&arm.pat));
            (&it.expr, Exit::of(&arm.or(it.arms.last())?.body))
        }
        _ => return None,
    };
    Some((tested(result)?, exit))
}

/// The same for `let Ok(..) = .. else { .. }`.
pub fn of_local(local: &syn::Local) -> Option<(Extent, Exit)> {
    let init = local.init.as_ref()?;
    Some((tested(&init.expr)?, Exit::of(&init.diverge.as_ref()?.1)))
}

fn asks_for_error(condition: &Expr) -> bool {
    match condition {
        Expr::Let(test) => is_error(&test.pat),
        _ => matches!(condition, Expr::MethodCall(call) if call.method == "is_err"),
    }
}

fn is_error(pattern: &Pat) -> bool {
    matches!(pattern, Pat::TupleStruct(it) if it.path.is_ident("Err"))
}

/// The `await` or the variable that gives a result.
pub fn tested(result: &Expr) -> Option<Extent> {
    const KEEPING: &str = "context inspect_err is_err is_ok map_err ok with_context";
    match result {
        Expr::Await(it) => Some(it.await_token.span.into()),
        Expr::Path(it) => Some(Extent::of(it)),
        Expr::Let(it) => tested(&it.expr),
        Expr::MethodCall(it) if lists(KEEPING, &it.method.to_string()) => tested(&it.receiver),
        _ => None,
    }
}
