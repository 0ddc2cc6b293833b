//! Operands: the values that wait for a later suspension point of their expression.
//!
//! In `price() + tax().await`, the price is computed first, and so needs a variable.

use std::collections::{HashMap, VecDeque};

use syn::{Expr, Ident};

use super::{Context, Lowerer};
use crate::guess::methods::{self, Passing};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var, marker::Marker, place, place::Place, query, tree::Target};
use crate::syntax::{self, bare, take};

impl Lowerer<'_> {
    /// Lowers operands that are evaluated from left to right.
    pub(super) fn operands<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e mut Expr>,
        context: Context,
    ) {
        let borrows = self.operands_before(all.into_iter().collect(), None, context);
        self.end_borrows(borrows);
    }

    /// The same, where code that `suspends` may still follow the last of them. Gives the borrows that the
    /// check must keep until then.
    pub(super) fn operands_before(
        &mut self,
        all: Vec<&mut Expr>,
        suspends: Option<&Expr>,
        context: Context,
    ) -> Vec<Ident> {
        let (suspension, mut borrows) = (suspends.is_some(), Vec::new());
        let (count, last) = (all.len(), all.iter().rposition(|it| self.suspends(&**it)));
        let changed = self.changed_in(&all[..last.map_or(0, |_| count)]);
        let mut has_temporaries = false;
        let end = if suspension {
            count
        } else {
            last.map_or(0, |it| it + 1)
        };
        let waited_for = all[..end].iter().map(|it| &**it).chain(suspends);
        let mut later = VecDeque::from_iter(waited_for.map(|it| self.uses_in([it])));
        for (position, operand) in all.into_iter().enumerate() {
            // In `record(&rest, next_word(&mut rest).await)`, the first argument has the old `rest`.
            let is_changed = |it: &Use| changed.get(&it.var).is_some_and(|&by| by > position);
            let is_changed =
                !changed.is_empty() && query::mentions(&*operand).iter().any(is_changed);
            let is_steady = !suspension && !is_changed && self.is_steady(operand);
            let waits = suspension || Some(position) < last && !is_steady;
            let before = self.temporaries.len();
            later.pop_front();
            let value = self.value(take(operand), context.hoisting(waits).own_scope(false));
            has_temporaries |= self.temporaries.len() > before;
            // Nothing can fail after the last operand, so it needs no turn among the temporaries.
            // But it may fail itself, and then the others must still be there to wait for theirs.
            *operand = match context.is_own_scope && position + 1 == count && !suspension {
                true if has_temporaries => self.spill(value),
                true => value,
                false if waits && is_changed && self.is_put_off(&value) => self.operand(value),
                false => self.keep(value, waits, context),
            };
            for place in self.put_off(operand, &later) {
                // A closure that needs no expected type can as well be made now.
                if matches!(operand, Expr::Closure(_)) && !syntax::infers_parameters(operand) {
                    *operand = self.operand(take(operand));
                    break;
                }
                borrows.push(self.borrow_meanwhile(&place, false));
            }
        }
        borrows
    }

    /// The places that a lowered operand still names, and that the `later` ones may change.
    fn put_off(&self, operand: &Expr, later: &VecDeque<Vec<Usage>>) -> Vec<Place> {
        let uses = self
            .uses_in((!later.is_empty()).then_some(operand))
            .into_iter();
        let places = uses
            .map(|it| it.place)
            .filter(|it| self.program[it.root.var].depth == 0);
        places
            .filter(|it| later.iter().any(|later| self.may_change(it, later)))
            .collect()
    }

    /// The variables that these expressions may change, each with the position of the last that does.
    pub(super) fn changed_in(&self, all: &[&mut Expr]) -> HashMap<Var, usize> {
        let mut changed = HashMap::new();
        for (position, expr) in all.iter().enumerate() {
            let mentions = query::mentions(&**expr).into_iter();
            // Of a mention that lowering has made itself, nothing is known.
            let may_change = |it: &Use| self.usages.get(*it).is_none_or(Usage::may_change);
            let mutable = mentions.filter(|it| self.program[it.var].mutable && may_change(it));
            changed.extend(mutable.map(|it| (it.var, position)));
        }
        changed
    }

    /// Whether it is the `total` of `total + step().await`: a `Copy` variable that nothing has ever had
    /// a `&mut` to.
    fn is_steady(&self, operand: &Expr) -> bool {
        Use::of(operand).is_some_and(|Use { var, .. }| {
            let mut usages = self.usages.of_variable(var);
            self.program[var].shape.is_copy()
                && usages.all(|it| match it.how {
                    How::Assigned | How::Updated => it.around.closures == 0,
                    _ => !it.may_change(),
                })
        })
    }

    /// Keeps an operand for the expression in `context`, if it `waits` for a later one.
    pub(super) fn keep(&mut self, value: Expr, waits: bool, context: Context) -> Expr {
        if !context.is_own_scope || self.is_put_off(&value) {
            return if waits { self.spill(value) } else { value };
        }
        let var = self.hidden_for("operand", &value, Role::Temporary);
        self.temporaries.push(var);
        self.store(var, value);
        self.program.mention(var)
    }

    /// Evaluates `value` now, unless evaluating it after the suspension comes to the same.
    pub(super) fn spill(&mut self, mut value: Expr) -> Expr {
        match &mut value {
            value if self.can_wait(value) => {}
            Expr::Reference(it) if place::is_hold(self.program, &it.expr) => {
                self.settle(&mut it.expr)
            }
            // In `Some(Box::new(circle))`, the variant stays, to pass on the type that is expected.
            Expr::Call(call) if syntax::ident_of(&call.func).is_some_and(|name| name == "Some") => {
                (call.args.iter_mut()).for_each(|inner| *inner = self.spill(take(inner)));
            }
            _ => return self.operand(value),
        }
        value
    }

    /// `let operand = value;`
    pub(super) fn operand(&mut self, value: Expr) -> Expr {
        let var = self.hidden_for("operand", &value, Role::Operand);
        self.send(value, Target::Let(var));
        self.program.mention(var)
    }

    /// Whether [`Lowerer::spill`] leaves a borrow in it to be made after the suspension.
    fn is_put_off(&self, value: &Expr) -> bool {
        self.can_wait(value) && Use::of(value).is_none()
    }

    /// Whether it gives the same value after the suspension, and nobody can tell when it ran.
    pub(super) fn can_wait(&self, value: &Expr) -> bool {
        let stays = |mention: &Use| !self.last_uses.contains(mention);
        let is_fixed = |mention: &Use| !self.program[mention.var].mutable && stays(mention);
        match (bare(value), Use::of(value)) {
            (_, Some(it)) => self.program[it.var].role == Role::Operand || is_fixed(&it),
            // A unit struct or a constant may have a destructor, which a cancellation would run.
            (Expr::Path(path), _) => path.path.is_ident("None") || !syntax::is_constructor(value),
            (Expr::Reference(borrow), _) if Use::of(&borrow.expr).is_some() => true,
            // In `[("name", &name), ("id", id().await)]` the tuple stays, and so may be coerced.
            (Expr::Tuple(tuple), _) => tuple
                .elems
                .iter()
                .all(|it| self.can_wait(it) && self.shape(it).is_copy()),
            // `Box::new(|x| ..)` stays, for its closure to get the type that is expected.
            (Expr::Call(call), _) => {
                match (syntax::owner_and_name(&call.func), call.args.first()) {
                    (Some((owner, name)), Some(closure @ Expr::Closure(_))) => {
                        syntax::lists("Box Arc Rc", owner)
                            && name == "new"
                            && self.can_wait(closure)
                    }
                    _ => false,
                }
            }
            (Expr::Closure(closure), _) => (query::mentions(value).iter())
                .filter(|mention| self.program[mention.var].depth == 0)
                .all(|it| is_fixed(it) || closure.capture.is_none() && stays(it)),
            _ => query::is_literal(value),
        }
    }

    /// Lowers a value that its statement must use up or drop, as in `let (a, _) = pair().await;`.
    pub(super) fn consumed(&mut self, value: Expr, context: Context) -> Expr {
        let value = self.value(value, context);
        self.as_value(value)
    }

    /// Keeps an operand's variable from being taken for a place, which would outlive its statement.
    pub(super) fn as_value(&mut self, value: Expr) -> Expr {
        match Use::of(&value).map(|mention| &self.program[mention.var]) {
            Some(variable) if variable.role == Role::Operand && !variable.shape.is_copy() => {
                self.program.mark(Marker::Moved, [value])
            }
            _ => value,
        }
    }

    /// Whether an operand with a destructor is made before a temporary: `pair(make(), lock().get())`.
    ///
    /// If that call is left early, which of the two is dropped first depends on where it stands. A
    /// condition and, from 2024 on, a tail drop both together, youngest first. Anywhere else the
    /// operand goes first.
    pub(super) fn has_operand_before_temporary(&self, expr: &Expr) -> bool {
        let is_marker = self.program.marker(bare(expr)).is_some();
        let is_borrowed = matches!(bare(expr), Expr::MethodCall(call)
            if methods::passing(self.program, &call.receiver, Some(&call.method)) == Passing::Borrows);
        let operands = operands_of(expr).into_iter().skip(usize::from(is_borrowed));
        let mut later = operands.skip_while(|it| self.shape(it).is_quiet()).skip(1);
        !is_marker && later.any(|operand| self.may_have_temporaries(operand))
    }
}

/// The operands of a call or of an aggregate.
fn operands_of(expr: &Expr) -> Vec<&Expr> {
    match bare(expr) {
        Expr::Array(array) => Vec::from_iter(&array.elems),
        Expr::Tuple(tuple) => Vec::from_iter(&tuple.elems),
        Expr::Call(call) => Vec::from_iter(&call.args),
        Expr::MethodCall(call) => [&*call.receiver].into_iter().chain(&call.args).collect(),
        Expr::Struct(literal) => {
            let fields = literal.fields.iter().map(|field| &field.expr);
            fields.chain(literal.rest.as_deref()).collect()
        }
        Expr::Binary(binary) if !syntax::is_lazy(&binary.op) => vec![&binary.left, &binary.right],
        _ => Vec::new(),
    }
}
