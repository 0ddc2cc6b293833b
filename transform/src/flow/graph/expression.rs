//! The events of an expression, in its order of evaluation, and the loans that its value may hold.

use syn::{Expr, Ident};

use super::{Builder, Event, Loans, Move};
use crate::guess::closures;
use crate::guess::methods::{self, Passing};
use crate::ir::marker::{Family, Known, Marker, Unknown};
use crate::ir::{Shape, Use, Var, place, place::Step, query};
use crate::syntax::{self, arguments, bare, tokens::only_fields};

impl Builder<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Loans {
        let mut loans = self.evaluate(bare(expr));
        loans.sort();
        loans.dedup();
        loans
    }

    fn evaluate(&mut self, expr: &Expr) -> Loans {
        match expr {
            _ if place::is_place(self.program, expr) => self.moved(expr, Move::VALUE),
            Expr::Array(array) => self.each(&array.elems, Self::value),
            Expr::Tuple(tuple) => self.each(&tuple.elems, Self::value),
            Expr::Assign(assignment) => {
                let loans = self.value(&assignment.right);
                self.assign(&assignment.left, &loans);
                Loans::new()
            }
            Expr::Async(block) => self.closure(expr, |this| this.plain_block(&block.block)),
            Expr::Closure(closure) => self.closure(expr, |this| this.value(&closure.body)),
            Expr::Await(wait) => self.operand(&wait.base),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Call(call) => self.call(expr, call),
            Expr::Cast(cast) if Shape::of_type(&cast.ty) == Shape::Scalar => {
                self.copied(&cast.expr);
                Loans::new()
            }
            // `&x as *const u8` lets an address out, as `&raw const x` does.
            Expr::Cast(cast) => self.operand(&cast.expr),
            Expr::RawAddr(address) => {
                let loans = self.borrow(&address.expr);
                self.lend(&loans);
                loans
            }
            Expr::MethodCall(call) => {
                let arguments = Vec::from_iter(&call.args);
                let loans = self.invocation(&call.receiver, Some(&call.method), &arguments);
                let is_free = self.is_detached(call) || Shape::of(self.program, expr).is_closed();
                if is_free { Loans::new() } else { loans }
            }
            Expr::Range(it) => self.each(
                it.start.iter().chain(&it.end).map(|end| &**end),
                Self::copied,
            ),
            Expr::Reference(reference) => self.borrow(&reference.expr),
            Expr::Repeat(array) => self.value(&array.expr),
            Expr::Struct(literal) => self.structure(literal),
            Expr::Try(question) => self.value(&question.expr),
            Expr::Unary(unary) => self.copied(&unary.expr),
            _ => self.control(expr),
        }
    }

    /// Whether the result seems to point into nothing. A copy of a `Vec<&str>` points where that does.
    fn is_detached(&self, call: &syn::ExprMethodCall) -> bool {
        let receiver = Use::of(&call.receiver).map(|it| &self.program[it.var]);
        let has_borrows = matches!(receiver.and_then(|it| it.written_type.as_ref()),
            Some(written @ syn::Type::Path(_)) if !crate::guess::shape::has_no_lifetime(written));
        methods::seems_detached(&call.method) && !(has_borrows && methods::copies(&call.method))
    }

    fn moved(&mut self, expr: &Expr, kind: Move) -> Loans {
        self.at(expr, |this, place| this.take(place, kind))
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Loans {
        let (left, right) = (&*binary.left, &*binary.right);
        // With a number on one side, the other is as good as certain to be `Copy`.
        let is_scalar = |side| Shape::of(self.program, side) == Shape::Scalar;
        let is_arithmetic = is_scalar(left) || is_scalar(right);
        let walk = if is_arithmetic {
            Self::copied
        } else {
            Self::value
        };
        if syntax::is_lazy(&binary.op) {
            self.copied(left);
            self.maybe(|this| this.copied(right));
        } else if syntax::is_comparison(&binary.op) {
            self.each([left, right], Self::borrow);
        } else if syntax::is_compound_assignment(&binary.op) {
            walk(self, right);
            self.borrow(left);
        } else {
            // `text + &suffix` is taken to point into no more than `text` did.
            let (left, right) = (walk(self, left), walk(self, right));
            return if is_arithmetic {
                [left, right].concat()
            } else {
                left
            };
        }
        Loans::new()
    }

    fn structure(&mut self, literal: &syn::ExprStruct) -> Loans {
        let mut loans = self.each(literal.fields.iter().map(|it| &it.expr), Self::operand);
        if let Some(base) = &literal.rest {
            let name = Box::new(literal.path.clone());
            let given = literal.fields.iter().map(|it| it.member.clone()).collect();
            loans.extend(self.moved(base, Move::Base { name, given }));
        }
        loans
    }

    fn call(&mut self, expr: &Expr, call: &syn::ExprCall) -> Loans {
        let operands = arguments(expr);
        if let Some(marker) = self.program.marker(expr) {
            let loans = self.marker(&marker, &operands);
            self.frontier.retain(|_| !marker.diverges());
            return loans;
        }
        let function = syntax::name_of(&call.func).filter(|_| Use::of(&call.func).is_none());
        match (function, &operands[..]) {
            (Some(name), [place]) if name == "drop" && place::is_place(self.program, place) => {
                self.moved(place, Move::Value { dropped: true })
            }
            (Some(_), _) => self.each(operands, Self::operand),
            (None, _) => self.invocation(&call.func, None, &operands),
        }
    }

    /// A call of a method, or else of a closure.
    fn invocation(&mut self, receiver: &Expr, method: Option<&Ident>, operands: &[&Expr]) -> Loans {
        let shape = Shape::of(self.program, receiver);
        let is_standard = method.is_some_and(|method| methods::is_standard(&shape, method));
        // A parameter that is called may well be an `FnOnce`.
        let origin = Use::of(receiver).and_then(|it| self.program[it.var].origin.as_deref());
        let is_known =
            method.is_some() || matches!(origin, Some(Expr::Closure(it)) if it.capture.is_none());
        let seems_borrowed = is_known && methods::arguments_say_borrowed(method, operands);
        let mut loans = self.at(receiver, |this, place| {
            // A method of the reference itself, as `Read` is of `&[u8]`, would borrow the variable.
            let is_reborrowed = shape.is_reference()
                && (is_standard || !this.may_borrow_reference(place.root.var, method));
            match methods::passing(this.program, receiver, method) {
                Passing::Consumes => this.take(place, Move::VALUE),
                Passing::Borrows if is_reborrowed => this.read(place.root, place.path),
                Passing::Undecided
                    if !seems_borrowed && !this.program.late_receivers.contains(&place.root) =>
                {
                    let loans = this.borrow_place(&place);
                    this.take(place, this.receiver(method));
                    loans
                }
                _ => this.borrow_place(&place),
            }
        });
        let given = self.each(operands.iter().copied(), Self::value);
        // After `list.push(&name)`, the list points into `name`.
        if let Some(place) = place::Place::of(self.program, receiver)
            && method.is_some_and(methods::seems_to_store)
        {
            self.store(place.root.var, &given);
            self.lend(&given);
        }
        loans.extend(given);
        // So it does after `names.iter().for_each(|name| list.push(name))`.
        let storing = operands.iter().filter(|it| closures::stores(it));
        for mention in storing.flat_map(|closure| query::mentions(*closure)) {
            if self.program[mention.var].mutable {
                self.store(mention.var, &loans);
            }
        }
        if !is_standard || operands.iter().any(|it| self.runs_unseen_code(it)) {
            self.lend(&loans);
        }
        loans
    }

    /// For a `&str`, `impl<T: Debug> Field for T` has `T = &str`, since a `str` has no size.
    fn may_borrow_reference(&self, var: Var, method: Option<&Ident>) -> bool {
        let variable = &self.program[var];
        let is_unsized = |target: &syn::Type| match target {
            syn::Type::Path(named) => named.path.is_ident("str") || named.path.is_ident("Path"),
            _ => matches!(target, syn::Type::Slice(_)),
        };
        variable.mutable
            || match &variable.written_type {
                Some(syn::Type::Reference(reference)) => is_unsized(&reference.elem),
                _ => matches!(variable.shape.target(), Shape::Owned(_)),
            }
            || method.is_some_and(|name| syntax::lists("as_ref as_mut borrow", name))
    }

    /// Whether an argument of one of std's methods is a function that could keep a pointer.
    fn runs_unseen_code(&self, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Closure(closure) => query::contains(&*closure.body, |part| match part {
                Expr::Call(call) => {
                    self.program.marker(part).is_none() && !syntax::is_constructor(&call.func)
                }
                Expr::MethodCall(call) => !methods::is_standard(&Shape::string(), &call.method),
                Expr::Cast(cast) => Shape::of_type(&cast.ty) != Shape::Scalar,
                _ => matches!(part, Expr::RawAddr(_) | Expr::Closure(_)),
            }),
            Expr::Path(_) => !Shape::of(self.program, argument).is_quiet(),
            _ => false,
        }
    }

    /// Walks what a `for` loop goes over.
    pub(super) fn items(&mut self, items: &Expr) -> Loans {
        match Shape::of(self.program, items).target() {
            Shape::Unknown => self.operand(items),
            _ => self.value(items),
        }
    }

    fn marker(&mut self, marker: &Marker, operands: &[&Expr]) -> Loans {
        let all = operands.iter().copied();
        match (marker, operands) {
            (Marker::Known(known), _) => self.known(known, operands),
            // It starts at once, and all that it names is in the frame, so no closure is in the way.
            (Marker::Combinator(_), [running]) => self.each(arguments(running), Self::operand),
            (Marker::Unknown(unknown), _) => {
                let loans = Vec::from_iter(all.flat_map(|it| self.named_by(unknown, it)));
                self.lend(&loans);
                loans
            }
            (Marker::Outcome(_), [ended, jumps @ ..]) => {
                let loans = self.value(ended);
                [loans, self.each(jumps.iter().copied(), Self::read_or_jump)].concat()
            }
            (Marker::Iterate, [iterator, items]) => self.fill(iterator, items, Self::items),
            (Marker::Next, [iterator]) => self.read_or_jump(iterator),
            (Marker::See, [view, binding]) => self.fill(view, binding, |_, _| Loans::new()),
            (Marker::Moved | Marker::Assumed(_), [operand]) => self.value(operand),
            (Marker::BeginCall(call), [receiver]) => self.invocation(receiver, call.name(), &[]),
            // The arguments pass through the frame, where the call has been waiting.
            (Marker::FinishCall(_), [begun, ..]) => {
                let loans = self.each(all, Self::operand);
                (Use::of(begun).iter()).for_each(|begun| self.store(begun.var, &loans));
                loans
            }
            _ => Loans::new(),
        }
    }

    /// After `send(job.text)`, `note!(job.id)` reads only what is left.
    fn named_by(&mut self, unknown: &Unknown, operand: &Expr) -> Loans {
        let is_alone = self.enclosure.is_none() && unknown.definitions.is_empty();
        let named = |it: Use| {
            Some((
                it,
                only_fields(unknown.call.tokens.clone(), &self.program[it.var].ident)?,
            ))
        };
        let Some((mention, fields)) = Use::of(operand).filter(|_| is_alone).and_then(named) else {
            return self.read_or_jump(operand);
        };
        let paths = fields
            .into_iter()
            .map(|field| vec![Step::of(&field.into())]);
        paths.flat_map(|path| self.read(mention, path)).collect()
    }

    /// A variable that a marker reads, or a `break` or a `continue` that a macro may hide.
    fn read_or_jump(&mut self, operand: &Expr) -> Loans {
        match Use::of(operand) {
            Some(mention) => self.read(mention, Vec::new()),
            // Most macros make no such jump: `drop(guard); note!("done"); return` ends a loop.
            None => self.maybe(|this| {
                let jump = this.add(Event::Pass);
                this.graph.may_exit.insert(jump);
                this.graph.has_likely_exit = true;
                this.value(operand)
            }),
        }
    }

    fn known(&mut self, known: &Known, operands: &[&Expr]) -> Loans {
        let (mut eager, lazy) = operands.split_at(known.lazy_from.min(operands.len()));
        if let (Family::Write, [destination, rest @ ..]) = (known.family, eager) {
            let loans = self.borrow(destination);
            if !Shape::of(self.program, destination).target().is_quiet() {
                self.lend(&loans);
            }
            eager = rest;
        }
        let mut loans = self.each(eager.iter().copied(), Self::value);
        if !lazy.is_empty() {
            loans.extend(self.maybe(|this| this.each(lazy.iter().copied(), Self::value)));
        }
        if known.shows_address {
            self.lend(&loans);
        }
        let keeps = matches!(known.family, Family::Open | Family::Pin) && !known.result.is_closed();
        if keeps { loans } else { Loans::new() }
    }
}
