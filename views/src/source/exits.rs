//! Whether the code goes on, after a branch of a `select!` has won or a `timeout` has run out.

use quote::{ToTokens, quote};
use syn::{Block, Expr, Pat, Stmt, UnOp};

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
            Expr::Call(it) if is_path(&it.func, "Err abort exit") => Exit::Fails,
            Expr::If(it) => (it.else_branch.as_ref()).map_or(Exit::Stays, |(_, other)| {
                Exit::of(other).min(Exit::of_block(&it.then_branch))
            }),
            Expr::Match(it) => {
                let arms = it.arms.iter().map(|arm| Exit::of(&arm.body));
                arms.min().unwrap_or(Exit::Fails)
            }
            _ => Exit::Stays,
        }
    }

    /// That of a block.
    pub fn of_block(block: &Block) -> Exit {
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

/// Whether a handler ends with `done = true`, in a loop with the condition `!done`, or the reverse.
pub fn ends_loop(handler: &Expr, condition: &Expr) -> bool {
    let (flag, last_value) = match condition {
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => (&*it.expr, true),
        _ => (condition, false),
    };
    tail(handler).to_token_stream().to_string() == quote!(#flag = #last_value).to_string()
}

/// Whether a handler gives `None`, so that the code after the `select!` decides how it goes on.
pub fn gives_none(handler: &Expr) -> bool {
    is_path(tail(handler), "None")
}

/// The last expression of a block.
fn tail(expression: &Expr) -> &Expr {
    match expression {
        Expr::Block(it) => match it.block.stmts.last() {
            Some(Stmt::Expr(last, _)) => tail(last),
            _ => expression,
        },
        _ => expression,
    }
}

fn is_path(expression: &Expr, names: &str) -> bool {
    matches!(expression, Expr::Path(it) if lists(names, &last_name(&it.path)))
}

/// Whether a condition is `let Err(..) = ..`, `.is_err()` or `.is_none()`.
pub fn asks_for_error(condition: &Expr) -> bool {
    match condition {
        Expr::Let(test) => is_error(&test.pat),
        Expr::MethodCall(call) => call.method == "is_err" || call.method == "is_none",
        _ => false,
    }
}

/// Whether a pattern is `Err(..)` or `None`.
pub fn is_error(pattern: &Pat) -> bool {
    matches!(pattern, Pat::TupleStruct(it) if it.path.is_ident("Err"))
        || matches!(pattern, Pat::Ident(it) if it.ident == "None")
}
