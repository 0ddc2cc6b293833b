//! Expressions that name memory, and the temporaries that give a value an address.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, UnOp};

use super::{Context, Lowerer, value::ends_of};
use crate::guess::constant;
use crate::ir::marker::{self, Assumption, Marker};
use crate::ir::{Role, Use, place};
use crate::syntax::{self, bare, take};

impl Lowerer<'_> {
    /// Lowers an expression that is borrowed, matched or taken apart where it lies.
    pub(super) fn place(&mut self, mut expr: Expr, context: Context) -> Expr {
        match syntax::bare_mut(&mut expr) {
            Expr::Field(field) => self.base(&mut field.base, context),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.base(&mut unary.expr, context.inner().extending(context.extends));
            }
            Expr::Index(index) => {
                let waits = self.suspends(&*index.index);
                self.base(&mut index.expr, context.hoisting(waits));
                if waits {
                    self.keeps_its_way(Some(&index.expr), &[&index.index]);
                    self.late_receiver(&mut index.expr);
                }
                let base = place::Place::of(self.program, &index.expr)
                    .filter(|it| waits && self.may_change(it, &self.uses_in([&*index.index])));
                let borrow = base.map(|it| self.borrow_meanwhile(&it, true));
                self.operands([&mut *index.index], context.inner());
                self.end_borrows(borrow);
            }
            held if place::is_hold(self.program, held) || Use::of(held).is_some() => {}
            made if !constant::may_be(self.program, made) => {
                *made = self.temporary(take(made), true, context)
            }
            _ if !context.hoists && !context.extends => {}
            // `&Level::Info` is a constant only if the enum has no destructor, so it gets a temporary.
            made if self.macros == 0 && constant::is_built(made) => {
                *made = self.temporary(take(made), true, context)
            }
            made => Lasting.visit_expr_mut(made),
        }
        expr
    }

    /// What a field or an index is applied to. A reference needs no address for that.
    fn base(&mut self, base: &mut Expr, context: Context) {
        *base = match !self.is_place(base) && self.shape(base).is_reference() {
            true => self.value(take(base), context),
            false => self.place(take(base), context),
        };
    }

    /// Lowers a value that is used as a place, where something `may_change` it.
    pub(super) fn temporary(&mut self, expr: Expr, may_change: bool, context: Context) -> Expr {
        // `&mut []` is the one mutable borrow that rustc makes a constant of.
        let is_empty_array = matches!(bare(&expr), Expr::Array(array) if array.elems.is_empty());
        let may_be_place = may_change && self.program.is_unknown(bare(&expr));
        let mut value = self.value(expr, context);
        let is_held = !is_empty_array && (context.hoists || context.extends);
        if may_be_place {
            let at = self.span_of(&value);
            value = self.assumed(Assumption::NoChangedCopy { at, is_held }, value);
        }
        if !is_held {
            return self.as_value(value);
        }
        let var = self.hidden_for("temporary", &value, Role::Temporary);
        self.program[var].may_be_place = may_be_place;
        match context.extends {
            true => self.extended.push(var),
            false => self.temporaries.push(var),
        }
        let temporary = self.program.mention(var);
        self.program.mark(Marker::Hold, [temporary, value])
    }

    /// Fills the temporary at the root of a lowered place, and computes each index. It runs no
    /// `Deref` and no `Index`.
    pub(super) fn settle(&mut self, place: &mut Expr) {
        let is_hold = place::is_hold(self.program, bare(place));
        match syntax::bare_mut(place) {
            Expr::Field(field) => self.settle(&mut field.base),
            Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => self.settle(&mut it.expr),
            Expr::Index(index) => {
                self.settle(&mut index.expr);
                // A range is not `Copy`, and the place may be named twice. So its ends are kept.
                let operands = match syntax::bare_mut(&mut index.index) {
                    Expr::Range(range) => ends_of(range),
                    operand => vec![operand],
                };
                (operands.into_iter()).for_each(|it| *it = self.spill(take(it)));
            }
            Expr::Call(held) if is_hold => {
                let (temporary, value) = (take(&mut held.args[0]), take(&mut held.args[1]));
                *place = self.copy_of(&temporary);
                self.plain(syntax::assignment(temporary, value));
            }
            Expr::Path(_) => {}
            root if constant::may_be(self.program, root) => {}
            root => *root = self.spill(take(root)),
        }
    }

    /// The same code again, with mentions of its own.
    pub(super) fn copy_of(&mut self, expr: &Expr) -> Expr {
        let mut copy = expr.clone();
        self.program.remention(&mut copy, Some);
        copy
    }
}

/// Marks the names in a borrowed value that is left where it stands, such as `&LIMITS` or `&[FIRST, 2]`.
struct Lasting;

impl VisitMut for Lasting {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_static = syntax::seems_static(expr);
        match expr {
            // A unit struct or a generic function may need its place to have a type.
            Expr::Path(path) => {
                let name = syntax::last_name(&path.path);
                let is_function = !syntax::is_capitalised(name) && path.path.segments.len() > 1;
                if is_static || !syntax::is_camel_case(name) && !is_function {
                    marker::note_lasting(path);
                }
            }
            Expr::Call(call) => call.args.iter_mut().for_each(|it| self.visit_expr_mut(it)),
            Expr::Closure(_) | Expr::Const(_) | Expr::Repeat(_) | Expr::Cast(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
