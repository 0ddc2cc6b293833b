//! Which values rustc may turn into constants when they are borrowed.
//!
//! `&[1, 2]` can be borrowed for ever, so it must not point into a frame.

use syn::Expr;

use crate::ir::marker::{INERT_MACROS, Marker};
use crate::ir::query::{contains, mentions, only_builds};
use crate::ir::{Program, Use, reach::never_ends};
use crate::syntax::{self, bare, is_camel_case, is_constructor, last_name, lists};

/// The functions of std whose calls rustc promotes, and the types that have more.
const PROMOTED: &str =
    "size_of align_of null null_mut max_value min_value RangeInclusive RawWaker RawWakerVTable";

/// Whether rustc might make a constant of the expression's value.
///
/// It does of `match next().await { _ => 5 }` too. But where statements, branches or loops run, the
/// value is taken for a temporary, and the check has it as one.
pub fn may_be(program: &Program, expr: &Expr) -> bool {
    !contains(expr, |part| varies(program, part))
}

/// Whether it builds a struct or a variant, which may have a destructor and then is no constant.
pub fn is_built(expr: &Expr) -> bool {
    let is_own = |name: &syn::Ident| is_camel_case(name) && !lists("None Some", name);
    let constructs = |part: &Expr| match part {
        Expr::Call(call) => syntax::name_of(&call.func).is_some_and(is_own),
        Expr::Struct(_) => true,
        _ => syntax::name_of(part).is_some_and(is_own) && !syntax::seems_static(part),
    };
    only_builds(expr, &|_| true) && contains(expr, constructs)
}

/// Whether this expression is no constant, whatever its parts are.
fn varies(program: &Program, expr: &Expr) -> bool {
    let is_promoted = |function: &Expr| {
        matches!(bare(function), Expr::Path(function)
            if function.path.segments.iter().any(|name| lists(PROMOTED, &name.ident)))
    };
    match expr {
        Expr::Call(call) => match program.marker(expr).as_deref() {
            Some(Marker::Known(known)) => !lists(INERT_MACROS, last_name(&known.call.path)),
            _ => !is_constructor(&call.func) && !is_promoted(&call.func),
        },
        Expr::Path(_) => Use::of(expr).is_some(),
        Expr::Closure(_) => (mentions(expr).iter()).any(|mention| program[mention.var].depth == 0),
        Expr::MethodCall(_) | Expr::Await(_) | Expr::Async(_) => true,
        _ => match syntax::block_of(expr) {
            // `{ 5 }` is as constant as `5`.
            Some(block) => syntax::tail(block).is_none() || block.stmts.len() > 1,
            None => syntax::is_construct(expr) || never_ends(program, expr),
        },
    }
}
