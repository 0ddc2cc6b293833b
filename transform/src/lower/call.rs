//! Calls of functions, methods, closures and known macros.

use syn::{Expr, parse_quote};

use super::{Context, Lowerer};
use crate::guess::methods::{self, Passing};
use crate::guess::temporaries::may_borrow_temporaries;
use crate::ir::Shape;
use crate::ir::marker::{Assumption, Family, Known, Marker};
use crate::ir::place::{self, Place};
use crate::ir::query;
use crate::ir::{Guess, Use};
use crate::syntax::call::Call;
use crate::syntax::{self, bare, take};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, mut expr: Expr, context: Context) -> Expr {
        let marker = self.program.marker(&expr);
        let Expr::Call(call) = &mut expr else {
            return expr;
        };
        match marker.as_deref() {
            Some(Marker::Unknown(unknown)) => return self.unknown_macro(unknown, expr, context),
            Some(Marker::Known(known)) => {
                self.macros += 1;
                let lowered = self.known_macro(known, call.clone(), context);
                self.macros -= 1;
                return lowered;
            }
            Some(_) => {}
            None if matches!(bare(&call.func), Expr::Path(name) if syntax::is_camel_case(syntax::last_name(&name.path))) =>
            {
                let before = self.extended.len();
                self.operands(&mut call.args, context);
                if let (true, Expr::Path(name)) = (self.extended.len() > before, bare(&call.func)) {
                    self.program.guesses.push(Guess::ConstructorExtends);
                    let assumed = Marker::Assumed(Assumption::Constructor(name.path.clone()));
                    return self.program.mark(assumed, [expr]);
                }
            }
            None if matches!(bare(&call.func), Expr::Path(_)) && Use::of(&call.func).is_none() => {
                self.operands(&mut call.args, context.of_call());
            }
            None => return self.invocation(expr, context.of_call()),
        }
        expr
    }

    fn known_macro(&mut self, known: &Known, mut call: syn::ExprCall, context: Context) -> Expr {
        let last = call
            .args
            .iter()
            .rposition(|argument| self.suspends(argument));
        // The macro may be anybody's, so the check asks whether it evaluates these.
        let rebuilt = |this: &mut Self, call: syn::ExprCall| match last {
            None => Expr::Call(call),
            Some(last) => {
                let known = Known {
                    lifted: last + 1,
                    ..known.clone()
                };
                this.program.mark(Marker::Known(known), call.args)
            }
        };
        match known.family {
            Family::Pin => self.operands(&mut call.args, context),
            Family::Open => self.operands(&mut call.args, context.inner()),
            Family::Write => self.write(&mut call, context.inner()),
            _ if last.is_none() => {}
            Family::Assert => call.args[0] = self.condition(take(&mut call.args[0])),
            _ => {
                return self.closed(|this| {
                    this.operands(&mut call.args, Context::default());
                    let call = rebuilt(this, call);
                    // `println!` has no value to keep while its temporaries are dropped.
                    if known.result != Shape::Scalar || this.temporaries.is_empty() {
                        return call;
                    }
                    this.plain(syntax::statement(call));
                    parse_quote!(())
                });
            }
        }
        rebuilt(self, call)
    }

    fn write(&mut self, call: &mut syn::ExprCall, context: Context) {
        let waits = call
            .args
            .iter()
            .skip(1)
            .any(|argument| self.suspends(argument));
        call.args[0] = self.place(take(&mut call.args[0]), context.hoisting(waits));
        if waits {
            self.settle(&mut call.args[0]);
        }
        self.operands(call.args.iter_mut().skip(1), context);
    }

    /// Lowers a call of a method or of a closure, which may borrow its receiver or consume it.
    pub(super) fn invocation(&mut self, expr: Expr, context: Context) -> Expr {
        let result = Shape::of(self.program, &expr);
        let mut call = match Call::of(expr) {
            Ok(call) => call,
            Err(other) => return other,
        };
        let waits = context.is_own_scope || call.arguments.iter().any(|it| self.suspends(it));
        let (receiver, of_receiver) = (take(&mut call.receiver), context.inner().hoisting(waits));
        let (shape, is_place) = (
            Shape::of(self.program, &receiver),
            place::is_place(self.program, &receiver),
        );
        let passing = methods::passing(self.program, &receiver, call.name());
        let unwraps = !is_place && of_receiver.hoists && call.name().is_some_and(methods::unwraps);
        let leaves_no_trace =
            shape.is_reference() || shape.is_quiet() && result.is_closed() && !waits;
        if passing == Passing::Consumes || unwraps || !is_place && leaves_no_trace {
            let mut value = self.value(receiver, of_receiver);
            if unwraps {
                value = self
                    .program
                    .mark(Marker::Assumed(Assumption::Consumed), [value]);
            }
            call.receiver = self.keep(value, waits, context);
        } else {
            call.receiver = self.place(receiver, of_receiver);
            if waits && self.must_begin(&call, passing) {
                return self.begun_call(call, context);
            }
            if waits {
                self.settle(&mut call.receiver);
                // In place, a receiver that moves although it was taken to be borrowed does not compile.
                if let Some(place) = Place::of(self.program, &call.receiver) {
                    let variable = &mut self.program[place.root.var];
                    variable.needs_place |= !variable.shape.is_quiet();
                }
            }
        }
        self.operands(&mut call.arguments, context);
        call.into_expr()
    }

    /// Whether somebody could tell if the receiver were evaluated only after the arguments.
    ///
    /// Nobody can in `rows.push(next().await)`. In `METRICS.record(next().await)` a `Deref` may run.
    fn must_begin(&self, call: &Call, passing: Passing) -> bool {
        let place = Place::of(self.program, &call.receiver);
        let may_move = |place: &Place| {
            let is_last =
                self.program[place.root.var].is_temporary() || self.last_uses.contains(&place.root);
            passing == Passing::Undecided && is_last
        };
        let is_plain = |place: &Place| {
            let variable = &self.program[place.root.var];
            place.is_whole() && (variable.is_collection() || variable.shape.target().is_closed())
        };
        let is_changed = call
            .arguments
            .iter()
            .any(|it| self.changes(it, &call.receiver));
        // These take their types from the call itself, or borrow what no frame can hold.
        let needs_call = |argument: &Expr| {
            let is_formatted = |part: &Expr| matches!(self.program.marker(part).as_deref(), Some(Marker::Known(known)) if known.call.path.is_ident("format_args"));
            syntax::infers_parameters(argument) || query::contains(argument, is_formatted)
        };
        let may_deref = !place.as_ref().is_some_and(is_plain)
            && !call.arguments.iter().any(needs_call)
            && (place.is_some() || matches!(place::root(&call.receiver), Expr::Path(_)));
        is_changed || place.as_ref().is_some_and(may_move) || may_deref
    }

    /// Evaluates the receiver now, and makes the call once the arguments are there.
    fn begun_call(&mut self, mut call: Call, context: Context) -> Expr {
        self.settle_parts(&mut call.receiver);
        for mention in query::mentions(&call.receiver) {
            let variable = &mut self.program[mention.var];
            variable.needs_place |= variable.mutable || !variable.shape.is_copy();
        }
        let mut arguments = std::mem::take(&mut call.arguments);
        call.arguments = vec![Expr::PLACEHOLDER; arguments.len()];
        let begun = self.program.mark(
            Marker::BeginCall(Box::new(call.clone())),
            [call.receiver.clone()],
        );
        let begun = self.keep(begun, true, context);
        if let Some(begun) = Use::of(&begun) {
            let variable = &mut self.program[begun.var];
            variable.begun_on = query::mentions(&call.receiver)
                .iter()
                .map(|it| it.var)
                .collect();
            (variable.ident, variable.needs_place) =
                (syn::Ident::new("receiver", variable.ident.span()), true);
        }
        // The arguments pass through the frame, and so must not borrow from the stack.
        let borrows = |argument: &Expr| {
            let is_detached = matches!(bare(argument), Expr::MethodCall(last) if methods::seems_detached(&last.method) || methods::unwraps(&last.method) && matches!(*last.receiver, Expr::Await(_)));
            !is_detached && may_borrow_temporaries(self.program, argument)
        };
        let context = context.hoisting(arguments.iter().any(borrows));
        self.operands(&mut arguments, context);
        self.program.mark(
            Marker::FinishCall(Box::new(call)),
            std::iter::once(begun).chain(arguments),
        )
    }

    /// Whether `code` evidently writes to `target`, which then cannot be borrowed meanwhile.
    fn changes(&self, code: &Expr, target: &Expr) -> bool {
        let Some(target) = Place::of(self.program, target) else {
            return false;
        };
        query::contains(code, |part| {
            let written = match part {
                Expr::Assign(assignment) => &assignment.left,
                Expr::Binary(binary) if syntax::is_compound_assignment(&binary.op) => &binary.left,
                Expr::Reference(borrow) if borrow.mutability.is_some() => &borrow.expr,
                _ => return false,
            };
            Place::of(self.program, written).is_some_and(|written| {
                written.root.var == target.root.var && place::overlap(&written.path, &target.path)
            })
        })
    }
}
