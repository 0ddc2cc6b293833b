//! Calls of functions, methods, closures and known macros.

use crate::ir::tree::Statement;
use syn::{Expr, parse_quote};

use super::{Context, Lowerer};
use crate::guess::methods::{self, Passing};
use crate::ir::Shape;
use crate::ir::marker::{Family, Known, Marker, Method};
use crate::ir::place::{self, Place};
use crate::ir::query;
use crate::ir::{Guess, Role, Use, Var};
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
            None if syntax::is_constructor(&call.func) => self.operands(&mut call.args, context),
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
        // With no other variable to change, it cannot matter when the macro evaluates that argument.
        let is_alone = call.args.iter().enumerate().all(|(position, argument)| {
            let is_fixed =
                |var: Var| !self.program[var].mutable && self.program[var].shape.is_copy();
            Some(position) == last
                || !self.suspends(argument)
                    && query::mentions(argument)
                        .iter()
                        .all(|mention| is_fixed(mention.var))
        });
        // The macro may be anybody's, so the check asks whether it evaluates these.
        let rebuilt = |this: &mut Self, call: syn::ExprCall| match last {
            None => Expr::Call(call),
            Some(last) => {
                match known.assertion.filter(|_| is_alone) {
                    Some(statement) => this.program.guesses.push(Guess::Evaluates {
                        statement,
                        argument: last,
                    }),
                    None => this.rearranges(),
                }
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
    pub(super) fn invocation(&mut self, mut expr: Expr, context: Context) -> Expr {
        let result = Shape::of(self.program, &expr);
        let (receiver, method, arguments) = match &mut expr {
            Expr::MethodCall(call) => {
                let method = Method {
                    name: call.method.clone(),
                    turbofish: call.turbofish.clone(),
                };
                (&mut *call.receiver, Some(method), &mut call.args)
            }
            Expr::Call(call) => (&mut *call.func, None, &mut call.args),
            _ => return expr,
        };
        let name = method.as_ref().map(|method| &method.name);
        let waits =
            context.is_own_scope || arguments.iter().any(|argument| self.suspends(argument));
        let (shape, is_place) = (
            Shape::of(self.program, receiver),
            place::is_place(self.program, receiver),
        );
        let of_receiver = context.inner().hoisting(waits);
        let passing = methods::passing(self.program, receiver, name, arguments.iter());
        let unwraps = !is_place && of_receiver.hoists && name.is_some_and(methods::unwraps);
        let leaves_no_trace =
            shape.is_reference() || shape.is_quiet() && result.is_closed() && !waits;
        let is_changed = arguments
            .iter()
            .any(|argument| self.may_change(receiver, argument));
        let is_copied = |name: &syn::Ident| {
            is_changed && (methods::is_arithmetic(name) || methods::unwraps(name))
        };
        if waits && place::base(receiver).is_some() && name.is_some_and(is_copied) {
            let place = syntax::borrow(self.place(take(receiver), of_receiver), false);
            *receiver = self.keep(self.program.helper("copied", [place]), waits, context);
        } else if passing == Passing::Consumes
            || unwraps
            || !is_place && leaves_no_trace
            || waits
                && arguments
                    .iter()
                    .any(|argument| self.changes(argument, receiver))
        {
            let value = self.value(take(receiver), of_receiver);
            let value = if unwraps {
                self.program.helper("consumed", [value])
            } else {
                value
            };
            *receiver = self.keep(value, waits, context);
        } else {
            *receiver = self.place(take(receiver), of_receiver);
            if waits && self.receiver_may_move(receiver, passing) {
                let finish = Marker::FinishCall {
                    receiver: Box::new(receiver.clone()),
                    method: method.clone(),
                };
                let begin = Marker::BeginCall {
                    method,
                    of_field: passing == Passing::UndecidedField,
                    arity: arguments.len(),
                };
                let begun = self.program.mark(begin, [take(receiver)]);
                let begun = self.keep(begun, true, context);
                self.operands(arguments.iter_mut(), context);
                let arguments = std::iter::once(begun).chain(std::mem::take(arguments));
                return self.program.mark(finish, arguments);
            }
            if waits && name.is_some() && is_changed {
                // A receiver that is `Copy` and passed by value would have been read already, so
                // the check keeps it borrowed while the arguments are evaluated.
                let borrow = self
                    .program
                    .helper("unchanged", [syntax::borrow(receiver.clone(), false)]);
                let watched = self.program.names.fresh("watched");
                self.rearranges();
                self.out
                    .push(Statement::Proof(parse_quote!(let #watched = #borrow;)));
                self.operands(arguments.iter_mut(), context);
                let used = self.program.helper("moved", [syntax::path(watched)]);
                self.out.push(Statement::Proof(syntax::statement(used)));
                return expr;
            }
        }
        self.operands(arguments.iter_mut(), context);
        expr
    }

    /// Prepares a receiver to wait for its arguments. Says whether it may have to move first.
    fn receiver_may_move(&mut self, receiver: &mut Expr, passing: Passing) -> bool {
        self.settle(receiver);
        let Some(place) = Place::of(self.program, receiver) else {
            return false;
        };
        let variable = &self.program[place.root.var];
        let is_last = variable.role == Role::Temporary || self.last_uses.contains(&place.root);
        let may_move = passing != Passing::Borrows && is_last && !place.indexed;
        // In place, a receiver that moves although it was taken to be borrowed does not compile.
        let variable = &mut self.program[place.root.var];
        variable.needs_place |= may_move || !variable.shape.is_quiet();
        may_move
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
