//! Expressions that name memory, and the temporaries that give a value an address.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, UnOp, parse_quote};

use super::{Context, Lowerer};
use crate::guess::constant;
use crate::ir::Shape;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Place};
use crate::ir::query;
use crate::ir::{Guess, Role, Use};
use crate::syntax::{self, bare, take};

impl Lowerer<'_> {
    /// Lowers an expression that is borrowed, matched or taken apart where it lies.
    pub(super) fn place(&mut self, mut expr: Expr, context: Context) -> Expr {
        match &mut expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                **expr = self.place(take(expr), context);
            }
            Expr::Field(field) => *field.base = self.base(take(&mut field.base), context),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                *unary.expr = self.base(
                    take(&mut unary.expr),
                    Context {
                        extends: context.extends,
                        ..context.inner()
                    },
                );
            }
            Expr::Index(index) => {
                let waits = self.suspends(&*index.index);
                *index.expr = self.base(take(&mut index.expr), context.hoisting(waits));
                if waits {
                    self.settle(&mut index.expr);
                }
                self.operands([&mut *index.index], context.inner());
            }
            held if place::is_hold(self.program, held) || Use::of(held).is_some() => {}
            made if !constant::may_be(self.program, made) => {
                return self.temporary(expr, context);
            }
            // rustc may make a constant of it, which can be borrowed for ever. It is taken for a
            // temporary, and the check has it as one.
            made if constant::runs_code(made) => return self.temporary(expr, context),
            _ if !context.hoists && !context.extends => {}
            made if self.macros == 0 && constant::is_built(made) => {
                return self.temporary(expr, context);
            }
            made => Lasting.visit_expr_mut(made),
        }
        expr
    }

    /// What a field or an index is applied to. A reference needs no address for that.
    fn base(&mut self, expr: Expr, context: Context) -> Expr {
        match !place::is_place(self.program, &expr) && Shape::of(self.program, &expr).is_reference()
        {
            true => self.value(expr, context),
            false => self.place(expr, context),
        }
    }

    /// Lowers a value that is used as a place.
    pub(super) fn temporary(&mut self, expr: Expr, context: Context) -> Expr {
        let is_empty_array = matches!(bare(&expr), Expr::Array(array) if array.elems.is_empty());
        let is_macro = matches!(
            self.program.marker(bare(&expr)).as_deref(),
            Some(Marker::Unknown(_))
        );
        let value = self.value(expr, context);
        self.program.guesses.extend(
            self.temporaries
                .last()
                .filter(|_| is_macro)
                .map(|&slot| Guess::Value(slot)),
        );
        if is_empty_array || !context.hoists && !context.extends {
            return self.as_value(value);
        }
        let shape = Shape::of(self.program, &value);
        let var = self.hidden("temporary", self.span_of(&value), Role::Temporary, shape);
        if context.extends {
            self.extended.push(var)
        } else {
            self.temporaries.push(var)
        }
        let temporary = self.program.mention(var);
        self.program.mark(Marker::Hold, [temporary, value])
    }

    /// Evaluates all that a lowered place needs, so that it can be named after a suspension.
    pub(super) fn settle(&mut self, place: &mut Expr) {
        self.settle_parts(place);
        if query::contains(&*place, |part| matches!(part, Expr::Index(_))) {
            // An index that is out of bounds panics here, before the suspension.
            let touched = self.copy_of(place);
            self.plain(syntax::local(
                parse_quote!(_),
                syntax::borrow(touched, false),
            ));
        }
    }

    pub(super) fn settle_parts(&mut self, place: &mut Expr) {
        match syntax::bare_mut(place) {
            Expr::Field(field) => self.settle_parts(&mut field.base),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.settle_parts(&mut unary.expr)
            }
            Expr::Index(index) => {
                self.settle_parts(&mut index.expr);
                let operands = match syntax::bare_mut(&mut index.index) {
                    Expr::Range(range) => range
                        .start
                        .iter_mut()
                        .chain(&mut range.end)
                        .map(|end| &mut **end)
                        .collect(),
                    operand => vec![operand],
                };
                operands
                    .into_iter()
                    .for_each(|operand| *operand = self.spill(take(operand)));
            }
            Expr::Call(held)
                if held.args.len() == 2
                    && place::is_hold(self.program, &Expr::Call(held.clone())) =>
            {
                let (temporary, value) = (take(&mut held.args[0]), take(&mut held.args[1]));
                *place = self.copy_of(&temporary);
                self.plain(syntax::assignment(temporary, value));
            }
            Expr::Path(_) => {}
            root if constant::may_be(self.program, root) && !constant::runs_code(root) => {}
            root => *root = self.spill(take(root)),
        }
    }

    /// The same code again, with mentions of its own.
    pub(super) fn copy_of(&mut self, expr: &Expr) -> Expr {
        struct Renumber<'a>(&'a mut crate::ir::Program);
        impl VisitMut for Renumber<'_> {
            fn visit_ident_mut(&mut self, ident: &mut syn::Ident) {
                if let Some(mention) = Use::of_ident(ident) {
                    *ident = self.0.mention_at(mention.var, ident.span());
                }
            }
        }
        let mut copy = expr.clone();
        Renumber(self.program).visit_expr_mut(&mut copy);
        copy
    }

    /// Whether `later` code could change what is in a place. Nothing that does not name its
    /// variable can, since the place has just been read.
    pub(super) fn may_change(&self, place: &Expr, later: &Expr) -> bool {
        Place::of(self.program, place).is_some_and(|place| {
            let variable = &self.program[place.root.var];
            (variable.mutable || !place.is_whole() && !variable.shape.is_copy())
                && query::mentions(later)
                    .iter()
                    .any(|mention| mention.var == place.root.var)
        })
    }
}

/// Marks the names in a borrowed value that is left where it stands, such as `&LIMITS` or `&[FIRST, 2]`.
struct Lasting;

impl VisitMut for Lasting {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            // A unit struct or a generic function may need its place to have a type.
            Expr::Path(path) => {
                let name = syntax::last_name(&path.path);
                if !syntax::is_camel_case(name)
                    && (syntax::is_capitalised(name) || path.path.segments.len() == 1)
                {
                    crate::ir::marker::note_lasting(path);
                }
            }
            Expr::Call(call) => call.args.iter_mut().for_each(|it| self.visit_expr_mut(it)),
            Expr::Closure(_) | Expr::Const(_) | Expr::Repeat(_) | Expr::Cast(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
