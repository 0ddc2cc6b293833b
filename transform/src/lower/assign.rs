//! Assignments, whose order of evaluation is not from left to right.

use syn::{Expr, parse_quote};

use super::{Context, Lowerer};
use crate::ir::Shape;
use crate::ir::marker::Marker;
use crate::ir::tree::{Construct, Target};
use crate::ir::{Role, Use, Var};
use crate::ir::{place, query};
use crate::syntax::{self, bare, is_construct, take};

impl Lowerer<'_> {
    /// The value comes first, then the place.
    pub(super) fn assignment(&mut self, place: &mut Expr, value: &mut Expr, context: Context) {
        let written_type =
            Use::of(place).and_then(|variable| self.program[variable.var].written_type.clone());
        let branches_suspend =
            is_construct(value) && self.suspends(&*value) && !self.only_head_suspends(value);
        if written_type.is_some() && branches_suspend {
            // The value's temporaries outlive the assignment.
            *value = self.through_variable(take(value), written_type, context.hoisting(true));
        } else {
            self.value_then_place(place, value, context);
        }
    }

    fn value_then_place(&mut self, place: &mut Expr, value: &mut Expr, context: Context) {
        let waits = self.suspends(&*place);
        let lowered = self.value(take(value), context.hoisting(waits));
        *value = if waits { self.spill(lowered) } else { lowered };
        *place = self.place(take(place), context);
    }

    /// `place += value` is like an assignment on primitives, and like a method call otherwise.
    pub(super) fn compound_assignment(&mut self, binary: &mut syn::ExprBinary, context: Context) {
        let (place, value) = (&mut *binary.left, &mut *binary.right);
        let (place_suspends, value_suspends) = (self.suspends(&*place), self.suspends(&*value));
        let is_scalar = |expr: &Expr| Shape::of(self.program, expr) == Shape::Scalar;
        if !place_suspends && !value_suspends
            || is_plain(place)
            || query::is_literal(value)
            || is_scalar(place) && is_scalar(value)
        {
            return self.value_then_place(place, value, context);
        }
        let span = syn::spanned::Spanned::span(&binary.op);
        let target = self.hidden("target", span, Role::Temporary, Shape::Range);
        let operand = self.hidden("operand", span, Role::Temporary, Shape::Unknown);
        let mut pointer: syn::ExprRawAddr = parse_quote!(&raw mut place);
        *pointer.expr = take(place);
        // Only the types can tell the order, so one side is written both before the other and after.
        let sides = [
            (operand, take(value)),
            (
                target,
                self.program.helper("left_side", [Expr::RawAddr(pointer)]),
            ),
        ];
        let [once, twice] = if value_suspends {
            sides
        } else {
            [sides[1].clone(), sides[0].clone()]
        };
        let binds = |part: &Expr| matches!(part, Expr::Block(_) | Expr::Match(_) | Expr::Let(_));
        if place_suspends && value_suspends && query::contains(&twice.1, binds) {
            let message = "`#[suspend]` cannot order the two sides of this assignment: compute the index with `let` first";
            self.program.refuse(span, message);
        }
        self.temporaries.push(target);
        let again = (twice.0, self.copy_of(&twice.1));

        self.store_if(target, false, !value_suspends, twice);
        self.store(once);
        self.store_if(target, true, value_suspends, again);
        let sides = [target, operand].map(|var| self.program.mention(var));
        let order = self.program.mark(Marker::Order, sides);
        self.plain(syntax::statement(order));
        self.temporaries.push(operand);
        (*place, *value) = (
            syntax::dereference(syntax::dereference(self.program.mention(target))),
            self.program.mention(operand),
        );
    }

    fn store(&mut self, (var, value): (Var, Expr)) {
        let (value, temporary) = (
            self.value(value, Context::HOISTING),
            self.program.mention(var),
        );
        self.plain(syntax::assignment(temporary, value));
    }

    fn store_if(&mut self, target: Var, is_again: bool, value_first: bool, side: (Var, Expr)) {
        let span = self.program[side.0].ident.span();
        let target = self.program.mention(target);
        let question = self
            .program
            .mark(Marker::ValueComesFirst { is_again }, [target]);
        let condition = if value_first {
            question
        } else {
            parse_quote!(!#question)
        };
        let then = self.collect(|this| this.store(side));
        let construct = Construct::If {
            keyword: Default::default(),
            condition,
            then,
            otherwise: None,
        };
        self.nested(construct, Target::Discard, "Operand", span);
    }
}

/// Whether naming the place runs no code of the user's.
fn is_plain(place: &Expr) -> bool {
    match bare(place) {
        Expr::Path(_) => true,
        Expr::Index(_) => false,
        other => place::base(other).is_some_and(is_plain),
    }
}
