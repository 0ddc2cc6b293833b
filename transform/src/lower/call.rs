//! Calls of functions, methods, closures and known macros.

use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::{Context, Lowerer};
use crate::guess::methods::{self, Passing};
use crate::guess::temporaries::may_borrow_temporaries;
use crate::ir::marker::{Assumption, Family, Known, Marker};
use crate::ir::place::{self, Place};
use crate::ir::{Guess, Shape, Use, query, tree::Statement, usage::How};
use crate::syntax::{self, bare, call::Call, take};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, mut expr: Expr, context: Context) -> Expr {
        let marker = self.program.marker(&expr);
        let Expr::Call(call) = &mut expr else {
            return expr;
        };
        match (marker.as_deref(), bare(&call.func)) {
            (Some(Marker::Unknown(it)), _) => return self.unknown_macro(it, call.clone(), context),
            (Some(Marker::Known(known)), _) => {
                return self.inside_macro(|this| this.known_macro(known, call.clone(), context));
            }
            (Some(_), _) => {}
            // `let kept = Some(&make());` extends the temporary, and `let kept = some(&make());` does not.
            (None, Expr::Path(name)) if syntax::is_camel_case(syntax::last_name(&name.path)) => {
                let (before, name) = (self.extended.len(), name.path.clone());
                self.operands(&mut call.args, context);
                if self.extended.len() > before {
                    self.program.guesses.push(Guess::ConstructorExtends);
                    return self.assumed(Assumption::Constructor(name), expr);
                }
            }
            (None, function @ Expr::Path(_)) if Use::of(function).is_none() => {
                self.late_statics(Vec::from_iter(&call.args));
                self.operands(&mut call.args, context.of_call());
            }
            (None, _) => return self.invocation(expr, context.of_call(), false),
        }
        expr
    }

    pub(super) fn assumed(&mut self, assumption: Assumption, value: Expr) -> Expr {
        self.program.mark(Marker::Assumed(assumption), [value])
    }

    fn known_macro(&mut self, known: &Known, mut call: syn::ExprCall, context: Context) -> Expr {
        // The macro may be anybody's, so the check asks whether it evaluates what is lifted out of it.
        let last = call.args.iter().rposition(|it| self.suspends(it));
        let mut known = known.clone();
        known.lifted = last.map_or(0, |last| last + 1);
        // Crates for small devices wrap `assert!` and the like, to choose who prints the message.
        let asserts = |name: &Ident| name.to_string().contains("assert") || name == "ensure";
        if let Some(name) = known.call.path.get_ident().filter(|name| !asserts(name)) {
            (self.program.guesses).extend(last.map(|_| Guess::NotOwnMacro(name.clone())));
        }
        let is_statement = known.result == Shape::Scalar;
        match known.family {
            Family::Pin => self.operands(&mut call.args, context),
            Family::Open => self.operands(&mut call.args, context.inner()),
            Family::Write => {
                let waits = known.lifted > 1;
                call.args[0] = self.place(take(&mut call.args[0]), context.inner().hoisting(waits));
                if waits {
                    self.keeps_its_way(call.args.first(), &Vec::from_iter(&call.args)[1..]);
                    self.late_receiver(&mut call.args[0]);
                }
                self.operands(call.args.iter_mut().skip(1), context.inner());
            }
            _ if last.is_none() => {}
            Family::Assert => call.args[0] = self.condition(take(&mut call.args[0])),
            _ => {
                return self.closed(|this| {
                    this.operands(&mut call.args, Context::ALONE);
                    let call = this.program.mark(Marker::Known(known), call.args);
                    // `println!` has no value to keep while its temporaries are dropped.
                    if !is_statement || this.temporaries.is_empty() {
                        return call;
                    }
                    this.plain(syntax::statement(call));
                    parse_quote!(())
                });
            }
        }
        self.program.mark(Marker::Known(known), call.args)
    }

    /// Lowers a call of a method or of a closure, which may borrow its receiver or consume it. It `is_stream`
    /// if it stands in a chain on one.
    pub(super) fn invocation(&mut self, mut expr: Expr, context: Context, is_stream: bool) -> Expr {
        let result = self.shape(&expr);
        let Some(mut call) = Call::take(&mut expr) else {
            return expr;
        };
        self.late_statics(Vec::from_iter(&call.arguments));
        let waits = context.is_own_scope || call.arguments.iter().any(|it| self.suspends(it));
        let (receiver, of_receiver) = (take(&mut call.receiver), context.inner().hoisting(waits));
        let (shape, is_place) = (self.shape(&receiver), self.is_place(&receiver));
        let passing = methods::passing(self.program, &receiver, call.name());
        let is_named = |test: fn(&Ident) -> bool| call.name().is_some_and(test);
        let needs_slot = !is_place && of_receiver.hoists;
        // Nobody can tell if the value of `name.trim()` or `format!(..)` never gets a temporary.
        let leaves_no_trace =
            shape.is_reference() || shape.is_quiet() && result.is_closed() && !waits;
        let is_link = is_stream && needs_slot && is_named(methods::consumes_stream);
        // In `id.map_or(next().await, |it| it.len())` the closure must stay in its call, which so cannot be begun.
        let stays = call.arguments.iter().any(|it| self.suspends(it))
            && call.arguments.iter().any(methods::needs_its_call);
        let is_last = Place::of(self.program, &receiver)
            .map_or(!is_place, |it| self.last_uses.contains(&it.root));
        let is_taken_now = stays
            && is_last
            && is_named(|it| {
                methods::seems_to_consume(it) || methods::seems_to_adapt(it) || it == "fold"
            });
        if needs_slot && is_named(methods::unwraps) {
            let value = self.value(receiver, of_receiver);
            let value = self.assumed(Assumption::Consumed, value);
            call.receiver = self.keep(value, waits, context);
        } else if passing == Passing::Consumes || !is_place && leaves_no_trace {
            let is_in_doubt =
                of_receiver.hoists && methods::names_iterator(self.program, &receiver);
            let mut value = self.value(receiver, of_receiver);
            if is_in_doubt {
                value = self.assumed(Assumption::Iterator, value);
            }
            call.receiver = self.keep(value, waits, context);
        } else if is_link || is_taken_now {
            let is_link = is_link && matches!(receiver, Expr::MethodCall(_));
            let value = self.value(receiver, of_receiver.of_stream(is_link));
            let kept = self.keep(value, waits, context);
            call.receiver = self.assumed(Assumption::Taken, kept);
        } else {
            call.receiver = self.place(receiver, of_receiver);
            match waits {
                true if self.must_begin(&call, if stays { Passing::Borrows } else { passing }) => {
                    return self.begun_call(call, context);
                }
                true => return self.late_call(call, context, stays),
                false => {}
            }
        }
        self.operands(&mut call.arguments, context);
        call.into_expr()
    }

    /// Names the receiver only after the arguments. If it `must_borrow`, that is no last call.
    fn late_call(&mut self, mut call: Call, context: Context, must_borrow: bool) -> Expr {
        self.late_receiver(&mut call.receiver);
        let mut unchanged = None;
        if let Some(place) = Place::of(self.program, &call.receiver) {
            // In place, a receiver that moves although it was taken to be borrowed does not compile.
            let variable = &mut self.program[place.root.var];
            variable.needs_place |= !variable.shape.is_quiet();
            self.program
                .late_receivers
                .extend(must_borrow.then_some(place.root));
            unchanged = self
                .may_change_copy(&call, &place)
                .then(|| self.program.names.fresh("unchanged_receiver"));
        }
        // The check borrows it all the while, so no argument can change it.
        if let Some(name) = &unchanged {
            let borrow = syntax::borrow(self.copy_of(&call.receiver), false);
            self.out.push(Statement::Proof(syntax::local(
                parse_quote!(#name),
                self.program.helper("unchanged", [borrow]),
            )));
        }
        self.operands(&mut call.arguments, context);
        let end = unchanged
            .map(|name| syntax::statement(self.program.helper("drop", [syntax::path(name)])));
        self.out.extend(end.map(Statement::Proof));
        call.into_expr()
    }

    /// With `count: &mut u32`, the receiver of `count.pow(bump(count).await)` is a copy from before the await.
    fn may_change_copy(&self, call: &Call, receiver: &Place) -> bool {
        let variable = &self.program[receiver.root.var];
        let is_array = variable
            .written_type
            .iter()
            .any(|it| quote!(#it).to_string().contains(';'));
        let is_fixed = match &variable.shape {
            shape if shape.is_copy() => true,
            Shape::Unique(target) if target.is_copy() => false,
            _ if !receiver.is_whole() || is_array || variable.is_one_of("Box") => false,
            shape => matches!(shape, Shape::Owned(_)) || variable.is_collection(),
        };
        let mut usages = call
            .arguments
            .iter()
            .flat_map(|it| self.usages.within(it, receiver.root.var));
        !is_fixed
            && usages.any(|it| !it.only_reads() && place::overlap(&it.place.path, &receiver.path))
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
            place.is_whole()
                && (variable.is_collection() || variable.shape.target().is_closed())
                && !self.may_change_copy(call, place)
        };
        let is_changed = |place: &Place| call.arguments.iter().any(|it| self.changes(it, place));
        // These take their types from the call itself, or borrow what no frame can hold.
        let needs_call = |argument: &Expr| {
            let is_formatted = |part: &Expr| self.program.is_macro(part, "format_args");
            syntax::infers_parameters(argument) || query::contains(argument, is_formatted)
        };
        let may_deref = !place.as_ref().is_some_and(is_plain)
            && !call.arguments.iter().any(needs_call)
            && (place.is_some() || matches!(place::root(&call.receiver), Expr::Path(_)));
        may_deref || place.is_some_and(|it| is_changed(&it) || may_move(&it))
    }

    /// Evaluates the receiver now, and makes the call once the arguments are there.
    fn begun_call(&mut self, mut call: Call, context: Context) -> Expr {
        self.settle(&mut call.receiver);
        let named = Vec::from_iter(query::mentions(&call.receiver).iter().map(|it| it.var));
        for &var in &named {
            let variable = &mut self.program[var];
            variable.needs_place |= variable.mutable || !variable.shape.is_copy();
        }
        let mut arguments = Vec::from_iter(call.arguments.iter_mut().map(take));
        let begin = Marker::BeginCall(Box::new(call.clone()));
        let begun = self.program.mark(begin, [call.receiver.clone()]);
        let stem = self.stem(&begun);
        let begun = self.keep(begun, true, context);
        if let Some(begun) = Use::of(&begun) {
            let variable = &mut self.program[begun.var];
            variable.name_after(stem, "receiver");
            (variable.begun_on, variable.needs_place) = (named, true);
        }
        // The arguments pass through the frame, and so must not borrow from the stack.
        let borrows = |it: &Expr| !is_detached(it) && may_borrow_temporaries(self.program, it);
        let context = context.hoisting(arguments.iter().any(borrows));
        self.operands(&mut arguments, context);
        arguments.insert(0, begun);
        (self.program).mark(Marker::FinishCall(Box::new(call)), arguments)
    }

    /// Whether `code` may write to `target`. In `count.max(count.bump().await)`, the receiver is a copy
    /// from before that.
    fn changes(&self, code: &Expr, target: &Place) -> bool {
        let variable = &self.program[target.root.var];
        let may_be_copied = variable.mutable && !matches!(variable.shape, Shape::Owned(_));
        self.usages.within(code, target.root.var).iter().any(|it| {
            let is_evident = matches!(it.how, How::Assigned | How::Updated | How::Other);
            it.may_change()
                && (is_evident || may_be_copied)
                && place::overlap(&it.place.path, &target.path)
        })
    }
}

/// Whether the value seems to borrow nothing, as in `name().len()` and `load().await.unwrap()`.
fn is_detached(value: &Expr) -> bool {
    let Expr::MethodCall(last) = bare(value) else {
        return false;
    };
    methods::seems_detached(&last.method)
        || methods::unwraps(&last.method) && matches!(*last.receiver, Expr::Await(_))
}
