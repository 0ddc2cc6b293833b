//! Whether an expression may leave a temporary behind.

use syn::Expr;
use syn::visit::{self, Visit};

use super::methods::{self, Passing};
use crate::ir::marker::{Family, Marker};
use crate::ir::{Program, Shape, place};
use crate::syntax::{self, bare, is_comparison, is_constructor};
use crate::wrong::{self, Answer};

/// Whether evaluating the expression may leave behind a temporary whose drop can be seen.
pub fn may_have_temporaries(program: &Program, expr: &Expr) -> bool {
    search(program, expr, Shape::is_quiet) != wrong::is(Answer::Temporary, program.variables.len())
}

/// The same for any temporary that something can borrow, such as the `String` in `&name()`.
pub fn may_borrow_temporaries(program: &Program, expr: &Expr) -> bool {
    search(program, expr, Shape::is_reference)
        != wrong::is(Answer::Temporary, program.variables.len())
}

fn search(program: &Program, expr: &Expr, is_exempt: fn(&Shape) -> bool) -> bool {
    let mut search = Temporaries {
        program,
        is_exempt,
        found: false,
    };
    search.visit_expr(expr);
    search.found
}

struct Temporaries<'a> {
    program: &'a Program,
    is_exempt: fn(&Shape) -> bool,
    found: bool,
}

impl Temporaries<'_> {
    /// Notes an operand that is used as a place.
    fn placed(&mut self, operand: &Expr) {
        let is_made = !place::is_place(self.program, operand) || is_constructor(operand);
        self.found |= is_made && !(self.is_exempt)(&Shape::of(self.program, operand));
    }
}

impl Visit<'_> for Temporaries<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match (expr, self.program.marker(expr).as_deref()) {
            (_, Some(Marker::Known(known))) => match known.family {
                Family::Write => self.placed(syntax::arguments(expr)[0]),
                Family::Open | Family::Pin => {}
                _ => return,
            },
            (_, Some(Marker::Combinator(_))) => return,
            (_, Some(marker)) => self.found |= matches!(marker, Marker::Unknown(_)),
            (Expr::MethodCall(call), _) => {
                if methods::passing(self.program, &call.receiver, Some(&call.method))
                    != Passing::Consumes
                {
                    self.placed(&call.receiver);
                }
            }
            (
                Expr::Match(syn::ExprMatch { expr, .. }) | Expr::Let(syn::ExprLet { expr, .. }),
                _,
            ) => {
                self.placed(expr);
                return self.visit_expr(expr);
            }
            (Expr::If(branch), _) if matches!(*branch.cond, Expr::Let(_)) => {
                return self.visit_expr(&branch.cond);
            }
            (
                Expr::Block(syn::ExprBlock { block, .. })
                | Expr::Unsafe(syn::ExprUnsafe { block, .. }),
                _,
            ) => {
                return syntax::tail(block)
                    .into_iter()
                    .for_each(|tail| self.visit_expr(tail));
            }
            (
                Expr::If(_)
                | Expr::Loop(_)
                | Expr::While(_)
                | Expr::ForLoop(_)
                | Expr::Closure(_)
                | Expr::Async(_),
                _,
            ) => return,
            (Expr::Reference(reference), _) => self.placed(&reference.expr),
            (Expr::Call(call), _) if !matches!(bare(&call.func), Expr::Path(_)) => {
                self.placed(&call.func)
            }
            (Expr::Struct(literal), _) => literal.rest.iter().for_each(|base| self.placed(base)),
            (Expr::Binary(binary), _) if is_comparison(&binary.op) => {
                self.placed(&binary.left);
                self.placed(&binary.right);
            }
            _ => place::base(expr)
                .into_iter()
                .for_each(|base| self.placed(base)),
        }
        visit::visit_expr(self, expr);
    }
}
