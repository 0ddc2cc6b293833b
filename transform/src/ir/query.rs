//! Questions about resolved code: whether it suspends, where it jumps, what it mentions.

use syn::visit::{self, Visit};
use syn::{Expr, Lifetime, Stmt};

use super::{Program, Use, marker::Marker};
use crate::syntax::{bare, is_constructor};

/// Code that can be searched.
pub trait Code {
    fn accept<'ast>(&'ast self, visitor: &mut dyn Visit<'ast>);
}

impl Code for Expr {
    fn accept<'ast>(&'ast self, visitor: &mut dyn Visit<'ast>) {
        visitor.visit_expr(self);
    }
}

impl Code for Stmt {
    fn accept<'ast>(&'ast self, visitor: &mut dyn Visit<'ast>) {
        visitor.visit_stmt(self);
    }
}

impl Code for syn::Block {
    fn accept<'ast>(&'ast self, visitor: &mut dyn Visit<'ast>) {
        visitor.visit_block(self);
    }
}

/// Whether `test` holds of some expression that runs as a part of `code`, and not in a closure.
pub fn contains(code: &dyn Code, test: impl FnMut(&Expr) -> bool) -> bool {
    struct Search<F>(F, bool);
    impl<F: FnMut(&Expr) -> bool> Visit<'_> for Search<F> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 = self.1 || (self.0)(expr);
            if !self.1 && !matches!(expr, Expr::Closure(_) | Expr::Async(_) | Expr::Const(_)) {
                visit::visit_expr(self, expr);
            }
        }
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut search = Search(test, false);
    code.accept(&mut search);
    search.1
}

/// Every expression in `code`, in closures too.
pub fn expressions(code: &dyn Code) -> Vec<&Expr> {
    struct Collect<'ast>(Vec<&'ast Expr>);
    impl<'ast> Visit<'ast> for Collect<'ast> {
        fn visit_expr(&mut self, expr: &'ast Expr) {
            self.0.push(expr);
            visit::visit_expr(self, expr);
        }
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut collect = Collect(Vec::new());
    code.accept(&mut collect);
    collect.0
}

/// Whether it has an await, a macro that may have one, or the way back to a loop's label.
pub fn suspends(program: &Program, code: &dyn Code) -> bool {
    contains(code, |expr| match program.marker(expr) {
        Some(marker) => matches!(*marker, Marker::Unknown(_) | Marker::Goto(_)),
        None => matches!(expr, Expr::Await(_)),
    })
}

/// Whether it has an unknown macro, in closures too.
pub fn has_unknown(program: &Program, code: &dyn Code) -> bool {
    expressions(code)
        .into_iter()
        .any(|it| program.is_unknown(it))
}

/// Every mention of a variable, in closures and patterns too.
pub fn mentions(code: &dyn Code) -> Vec<Use> {
    struct Collect(Vec<Use>);
    impl Visit<'_> for Collect {
        fn visit_ident(&mut self, ident: &syn::Ident) {
            self.0.extend(Use::of_ident(ident));
        }
    }
    let mut collect = Collect(Vec::new());
    code.accept(&mut collect);
    collect.0
}

/// The labels that a `break` in this code names.
pub fn breaks(code: &dyn Code) -> Vec<Lifetime> {
    let mut labels = Vec::new();
    contains(code, |expr| {
        if let Expr::Break(jump) = expr {
            labels.extend(jump.label.clone());
        }
        false
    });
    labels
}

/// Whether the expression only puts literals and paths together, so that no code runs.
///
/// `leaf` says which variables and items may be among them.
pub fn only_builds(expr: &Expr, leaf: &impl Fn(&Expr) -> bool) -> bool {
    let builds = |part: &Expr| only_builds(part, leaf);
    match bare(expr) {
        Expr::Lit(_) | Expr::Const(_) => true,
        Expr::Path(_) => leaf(expr),
        Expr::Array(array) => array.elems.iter().all(builds),
        Expr::Tuple(tuple) => tuple.elems.iter().all(builds),
        Expr::Call(call) => is_constructor(&call.func) && call.args.iter().all(builds),
        Expr::Struct(literal) => {
            literal.fields.iter().all(|field| builds(&field.expr))
                && literal.rest.as_deref().is_none_or(builds)
        }
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| builds(end)),
        Expr::Repeat(array) => builds(&array.expr),
        Expr::Cast(cast) => builds(&cast.expr),
        Expr::Reference(borrow) => borrow.mutability.is_none() && builds(&borrow.expr),
        Expr::Unary(unary) => matches!(bare(&unary.expr), Expr::Lit(_)),
        _ => false,
    }
}

/// Whether the expression is made of literals alone, so that it has no destructor and a borrow of
/// it lives for ever.
pub fn is_literal(expr: &Expr) -> bool {
    let constructs = |part: &Expr| matches!(part, Expr::Call(_) | Expr::Struct(_) | Expr::Const(_));
    only_builds(expr, &|_| false) && !contains(expr, constructs)
}
