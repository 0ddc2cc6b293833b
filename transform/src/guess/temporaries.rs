//! Whether an expression may leave a temporary behind.

use syn::Expr;
use syn::visit::{self, Visit};

use super::methods::{self, Passing};
use crate::ir::marker::{Family, Marker};
use crate::ir::{Program, Shape, Use, pattern, place, query};
use crate::syntax::{self, bare, is_comparison, is_constructor};
use crate::wrong::{self, Answer};

/// Whether evaluating the expression may leave behind a temporary whose drop can be seen.
pub fn may_have_temporaries(program: &Program, expr: &Expr) -> bool {
    search(program, expr, Shape::is_quiet)
}

/// The same for any temporary that something can borrow, such as the `String` in `&name()`.
pub fn may_borrow_temporaries(program: &Program, expr: &Expr) -> bool {
    search(program, expr, Shape::is_reference)
}

/// The same for any at all, whatever its shape seems to be.
pub fn may_make_temporaries(program: &Program, expr: &Expr) -> bool {
    search(program, expr, |_| false)
}

/// Whether `let pat = value;` may keep a temporary to the end of its block, as
/// `let list = &mut *lock.lock().unwrap();` keeps the guard. It goes by the form alone.
pub fn may_extend(program: &Program, pat: &syn::Pat, value: &Expr) -> bool {
    pattern::borrows(pat) && is_made(program, value) || borrows_what_it_makes(program, value)
}

/// Whether the place starts at a temporary, as `make().name` does.
fn is_made(program: &Program, place: &Expr) -> bool {
    let root = place::root(place);
    // A constant or a unit struct is made anew each time that it is named.
    Use::of(root).is_none() && !place::is_hold(program, root) && !query::is_literal(root)
}

/// Follows the expressions through which a `let` extends a temporary.
fn borrows_what_it_makes(program: &Program, value: &Expr) -> bool {
    let borrows = |part: &Expr| borrows_what_it_makes(program, part);
    let tail = |block: &syn::Block| syntax::tail(block).is_some_and(borrows);
    match (bare(value), program.marker(bare(value)).as_deref()) {
        (_, Some(Marker::Known(known))) => {
            known.family == Family::Pin || syntax::last_name(&known.call.path) == "format_args"
        }
        (Expr::Reference(syn::ExprReference { expr, .. }), _)
        | (Expr::RawAddr(syn::ExprRawAddr { expr, .. }), _) => is_made(program, expr),
        (Expr::Array(syn::ExprArray { elems, .. }), _)
        | (Expr::Tuple(syn::ExprTuple { elems, .. }), _)
        // Any callee may be a tuple struct or a variant.
        | (Expr::Call(syn::ExprCall { args: elems, .. }), _) => elems.iter().any(borrows),
        (Expr::Struct(literal), _) => literal.fields.iter().any(|it| borrows(&it.expr)),
        (Expr::Cast(cast), _) => borrows(&cast.expr),
        (Expr::Range(range), _) => range.start.iter().chain(&range.end).any(|it| borrows(it)),
        (Expr::Block(syn::ExprBlock { block, .. }), _)
        | (Expr::Unsafe(syn::ExprUnsafe { block, .. }), _) => tail(block),
        (Expr::If(it), _) => tail(&it.then_branch) || it.else_branch.iter().any(|it| borrows(&it.1)),
        (Expr::Match(choice), _) => choice.arms.iter().any(|arm| borrows(&arm.body)),
        _ => false,
    }
}

fn search(program: &Program, expr: &Expr, is_exempt: fn(&Shape) -> bool) -> bool {
    let mut search = Temporaries {
        program,
        is_exempt,
        found: false,
    };
    search.visit_expr(expr);
    search.found != wrong::is(Answer::Temporary, program.variables.len())
}

struct Temporaries<'a> {
    program: &'a Program,
    is_exempt: fn(&Shape) -> bool,
    found: bool,
}

impl Temporaries<'_> {
    /// Notes an operand that is used as a place. If it is a value, as in `&make()`, that is a temporary.
    fn placed(&mut self, operand: &Expr) {
        let is_made = !place::is_place(self.program, operand) || is_constructor(operand);
        self.found |= is_made && !(self.is_exempt)(&Shape::of(self.program, operand));
    }
}

impl Visit<'_> for Temporaries<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        use Expr::{Async, Closure, ForLoop, If, Let, Loop, Match, While};
        match (expr, self.program.marker(expr).as_deref()) {
            (_, Some(Marker::Known(known))) => match known.family {
                Family::Write => self.placed(syntax::arguments(expr)[0]),
                Family::Open | Family::Pin => {}
                _ => return,
            },
            (_, Some(Marker::Combinator(_))) => return,
            (_, Some(marker)) => self.found |= matches!(marker, Marker::Unknown(_)),
            (Expr::MethodCall(call), _) => {
                let passing = methods::passing(self.program, &call.receiver, Some(&call.method));
                let is_in_doubt = methods::names_iterator(self.program, &call.receiver);
                if passing != Passing::Consumes || is_in_doubt {
                    self.placed(&call.receiver);
                }
            }
            // Each arm, branch and body drops its own. Those of a matched value or a tail may last.
            (Match(syn::ExprMatch { expr, .. }) | Let(syn::ExprLet { expr, .. }), _) => {
                self.placed(expr);
                return self.visit_expr(expr);
            }
            (If(branch), _) if matches!(*branch.cond, Let(_)) => {
                return self.visit_expr(&branch.cond);
            }
            (If(_) | Loop(_) | While(_) | ForLoop(_) | Closure(_) | Async(_), _) => return,
            (Expr::Reference(reference), _) => self.placed(&reference.expr),
            (Expr::Call(call), _) if syntax::name_of(&call.func).is_none() => {
                self.placed(&call.func)
            }
            (Expr::Struct(literal), _) => literal.rest.iter().for_each(|base| self.placed(base)),
            (Expr::Binary(binary), _) if is_comparison(&binary.op) => {
                self.placed(&binary.left);
                self.placed(&binary.right);
            }
            _ => place::base(expr).iter().for_each(|base| self.placed(base)),
        }
        visit::visit_expr(self, expr);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        syntax::tail(block)
            .iter()
            .for_each(|it| self.visit_expr(it));
    }
}
