//! How the arms give back the function's result, so that the user's `?` can stay as it is.

use syn::{Expr, Type};

use crate::ir::marker::Marker;
use crate::ir::tree::Block;
use crate::ir::{Program, Shape, query};
use crate::syntax::{self, bare, lists};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returning {
    /// `Done(value)` or `Suspended`. If there is a `?`, it is a mistake: the result is a number or
    /// the like.
    Plain,
    /// Both stand inside an `Ok` or a `Some`, so that `?` can return the other variant. The source
    /// may not show which of them it is.
    Inside { variant: Option<&'static str> },
}

impl Returning {
    pub fn of(program: &Program, root: &Block) -> Returning {
        let has = |test: &dyn Fn(&Expr) -> bool| root.all().any(|it| it.contains(test));
        let returns = |variant: &str| {
            let is_variant = |value: &Expr| variant_of(value).is_some_and(|name| name == variant);
            has(&|expr| match expr {
                Expr::Return(jump) => jump.expr.as_deref().is_some_and(is_variant),
                _ => false,
            })
        };
        let may_return = |marker: &Marker| match marker {
            Marker::Known(known) => known.family.may_return(),
            _ => matches!(marker, Marker::Unknown(unknown) if unknown.quotes_self),
        };
        let is_called = |name: &str| match &program.output {
            Type::Path(it) => syntax::last_name(&it.path) == name,
            _ => false,
        };
        let has_question = has(&|expr| matches!(expr, Expr::Try(_)));
        let variant = match () {
            () if !has_question && !has(&|expr| program.marks(expr, may_return)) => {
                return Returning::Plain;
            }
            () if is_called("Result") || returns("Ok") || returns("Err") => Some("Ok"),
            () if is_called("Option") || returns("Some") => Some("Some"),
            () if has_question && !Shape::of_type(&program.output).is_quiet() => None,
            () => return Returning::Plain,
        };
        Returning::Inside { variant }
    }

    pub fn is_result(self) -> bool {
        matches!(self, Returning::Inside { variant } if variant == Some("Ok"))
    }
}

/// The name in `Ok(value)` or `None`.
pub fn variant_of(value: &Expr) -> Option<&syn::Ident> {
    match bare(value) {
        Expr::Call(call) if call.args.len() == 1 => syntax::ident_of(&call.func),
        value => syntax::ident_of(value),
    }
}

/// Whether each copy of the body may have types of its own: closures, inner items, or what an unknown
/// macro makes.
pub fn has_own_types(program: &Program, body: &syn::Block) -> bool {
    let is_own =
        |it: &Expr| matches!(it, Expr::Closure(_) | Expr::Async(_)) || program.is_unknown(it);
    query::contains(body, is_own)
        || (syntax::idents(body).iter()).any(|it| lists("enum struct", it))
}
