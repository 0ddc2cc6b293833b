//! Assignments, whose order of evaluation is not from left to right.

use syn::{Expr, parse_quote, spanned::Spanned};

use super::{Context, Lowerer};
use crate::ir::tree::{Construct, Target};
use crate::ir::{Role, Shape, Use, Var, marker::Marker, place, query};
use crate::syntax::{self, bare, dereference, is_construct, take};

impl Lowerer<'_> {
    /// The value comes first, then the place.
    pub(super) fn assignment(&mut self, place: &mut Expr, value: &mut Expr, context: Context) {
        let written_type = Use::of(place).and_then(|it| self.program[it.var].written_type.clone());
        let is_opened =
            is_construct(value) && self.suspends(&*value) && self.branches_suspend(value);
        match written_type.filter(|_| is_opened) {
            // In `shape = if round { circle().await } else { .. }` each branch is coerced to the
            // variable's type. The value's temporaries outlive the assignment.
            Some(ty) => {
                *value = self.through_variable(take(value), Some(ty), context.hoisting(true))
            }
            None => self.value_then_place(place, value, context),
        }
    }

    fn value_then_place(&mut self, place: &mut Expr, value: &mut Expr, context: Context) {
        let waits = self.suspends(&*place);
        let lowered = self.value(take(value), context.hoisting(waits));
        *value = self.keep(lowered, waits, context);
        *place = self.place(take(place), context);
    }

    /// `place += value` is like an assignment on primitives, and like a method call otherwise.
    ///
    /// Only the types can tell which. So in `rows[at()] += next().await`, the side that does not
    /// suspend is written both before the other and after it, under a condition that is a constant.
    pub(super) fn update(&mut self, binary: &mut syn::ExprBinary, context: Context) {
        let (place, value, span) = (&mut *binary.left, &mut *binary.right, binary.op.span());
        let (place_suspends, value_suspends) = (self.suspends(&*place), self.suspends(&*value));
        if !place_suspends && !value_suspends
            || query::is_literal(value)
            || self.shape(place) == Shape::Scalar && self.shape(value) == Shape::Scalar
        {
            return self.value_then_place(place, value, context);
        }
        // `log.text += &line().await` is evidently a method call.
        let is_call = place::base(place).is_some() && matches!(bare(value), Expr::Reference(_));
        if is_plain(place) && !is_call {
            self.keeps_its_way(place::base(place), &[value]);
            self.value_then_place(place, value, context);
            return self.late_target(place, value);
        }
        let target = self.hidden(self.stem(place), "target", span, Role::Temporary);
        let operand = self.hidden(self.stem(value), "operand", span, Role::Temporary);
        // It is a pointer. Like a range, that has no destructor and is not taken for `Copy`.
        self.program[target].shape = Shape::Range;
        if let Some(place) = place::Place::of(self.program, place) {
            self.program[place.root.var].needs_place = true;
        }
        let borrow = syntax::borrow(take(place), true);
        let left = (target, self.program.helper("left_side", [borrow]));
        let (once, twice) = match (operand, take(value)) {
            right if value_suspends => (right, left),
            right => (left, right),
        };
        let binds = |part: &Expr| matches!(part, Expr::Block(_) | Expr::Match(_) | Expr::Let(_));
        if place_suspends && value_suspends && query::contains(&twice.1, binds) {
            let message = "`#[suspend]` cannot order the two sides of this assignment: compute the \
                index with `let` first";
            self.program.refuse(span, message);
        }
        self.temporaries.push(target);
        let again = (twice.0, self.copy_of(&twice.1));
        let [first, second] = [&twice.1, &again.1].map(|it| query::mentions(it));
        self.program.twins.extend(first.into_iter().zip(second));
        self.side_if(target, !value_suspends, twice);
        self.side(once);
        self.side_if(target, value_suspends, again);
        let sides = [target, operand].map(|var| self.program.mention(var));
        let order = self.program.mark(Marker::Order, sides);
        self.plain(syntax::statement(order));
        self.temporaries.push(operand);
        *place = dereference(dereference(self.program.mention(target)));
        *value = self.program.mention(operand);
    }

    /// Evaluates one side into its variable.
    fn side(&mut self, (var, value): (Var, Expr)) {
        let value = self.value(value, Context::HOISTING);
        self.store(var, value);
    }

    /// The same, only if the answer to whether the value comes first is `value_first`.
    fn side_if(&mut self, target: Var, value_first: bool, side: (Var, Expr)) {
        let span = self.program[target].ident.span();
        let target = self.program.mention(target);
        let mut condition = (self.program).mark(Marker::ValueComesFirst, [target]);
        if !value_first {
            condition = parse_quote!(!#condition);
        }
        let construct = Construct::If {
            keyword: Default::default(),
            condition,
            then: self.collect(|this| this.side(side)),
            otherwise: None,
        };
        self.nested(construct, Target::Discard, "Operand", span);
    }
}

/// Whether naming the place runs no code of the user's but a `Deref`.
fn is_plain(place: &Expr) -> bool {
    match bare(place) {
        Expr::Path(_) => true,
        Expr::Index(_) => false,
        other => place::base(other).is_some_and(is_plain),
    }
}
