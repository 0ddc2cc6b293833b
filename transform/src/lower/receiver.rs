//! Calls of methods and closures, whose receiver is evaluated before an argument that awaits.

use quote::quote;
use syn::{Expr, Ident};

use super::{Context, Lowerer};
use crate::guess::methods::{self, Passing};
use crate::guess::{closures, temporaries::may_borrow_temporaries};
use crate::ir::marker::{Assumption, Marker};
use crate::ir::place::{self, Place};
use crate::ir::{Shape, Use, query, usage::How};
use crate::syntax::{self, bare, call::Call, take};

impl Lowerer<'_> {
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
            && call.arguments.iter().any(closures::needs_its_call);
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
            if self.may_change_copy(&call, &place) {
                unchanged = Some(self.borrow_meanwhile(&place, false));
            }
        }
        self.operands(&mut call.arguments, context);
        self.end_borrows(unchanged);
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
        !is_fixed && self.may_change(receiver, &self.uses_in(&call.arguments))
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
