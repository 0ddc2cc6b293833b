//! The events of an expression, in its order of evaluation, and the loans that its value may hold.

use syn::Expr;

use super::{Builder, Loans, Move};
use crate::guess::methods::{self, Passing};
use crate::ir::Shape;
use crate::ir::marker::{Family, Known, Marker};
use crate::ir::{Use, Var};
use crate::ir::{place, query};
use crate::syntax::{self, arguments, bare};

impl Builder<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Loans {
        let mut loans = self.evaluate(bare(expr));
        loans.sort();
        loans.dedup();
        loans
    }

    fn evaluate(&mut self, expr: &Expr) -> Loans {
        if place::is_place(self.program, expr) {
            return self.moved(expr, Move::Value { dropped: false });
        }
        match expr {
            Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Tuple(syn::ExprTuple { elems, .. }) => elems
                .iter()
                .flat_map(|element| self.value(element))
                .collect(),
            Expr::Assign(assignment) => {
                let loans = self.value(&assignment.right);
                self.assign(&assignment.left, loans);
                Loans::new()
            }
            Expr::Async(_) | Expr::Closure(_) => self.closure(expr),
            Expr::Await(wait) => self.operand(&wait.base),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Call(call) => self.call(expr, call),
            Expr::Cast(cast) if Shape::of_type(&cast.ty) == Shape::Scalar => {
                self.copied(&cast.expr);
                Loans::new()
            }
            Expr::Cast(cast) => self.operand(&cast.expr),
            Expr::MethodCall(call) => {
                let loans = self.invocation(
                    &call.receiver,
                    Some(&call.method),
                    call.args.iter().collect(),
                );
                // A copy of a `Vec<&str>` borrows what that does.
                let written = Use::of(&call.receiver)
                    .and_then(|it| self.program[it.var].written_type.as_ref());
                let has_borrows = written.is_some_and(|it| {
                    matches!(it, syn::Type::Path(_)) && !crate::guess::shape::has_no_lifetime(it)
                });
                let is_detached = methods::seems_detached(&call.method)
                    && !(has_borrows && call.method == "to_vec")
                    || Shape::of(self.program, expr).is_closed();
                if is_detached { Loans::new() } else { loans }
            }
            Expr::Range(range) => range
                .start
                .iter()
                .chain(&range.end)
                .flat_map(|end| self.copied(end))
                .collect(),
            Expr::RawAddr(address) => {
                let loans = self.borrow(&address.expr);
                self.lend(&loans);
                loans
            }
            Expr::Reference(reference) => self.borrow(&reference.expr),
            Expr::Repeat(array) => self.value(&array.expr),
            Expr::Struct(literal) => self.structure(literal),
            Expr::Try(question) => self.value(&question.expr),
            Expr::Unary(unary) => self.copied(&unary.expr),
            Expr::Lit(_) | Expr::Const(_) | Expr::Infer(_) | Expr::Let(_) | Expr::Verbatim(_) => {
                Loans::new()
            }
            _ => self.control(expr),
        }
    }

    fn moved(&mut self, expr: &Expr, kind: Move) -> Loans {
        self.locate(expr)
            .map_or_else(|loans| loans, |place| self.take(place, kind))
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Loans {
        let (left, right) = (&*binary.left, &*binary.right);
        let is_arithmetic = [left, right]
            .iter()
            .any(|side| Shape::of(self.program, side) == Shape::Scalar);
        if syntax::is_lazy(&binary.op) {
            self.copied(left);
            self.maybe(|this| this.copied(right));
        } else if syntax::is_comparison(&binary.op) {
            self.borrow(left);
            self.borrow(right);
        } else if syntax::is_compound_assignment(&binary.op) {
            _ = if is_arithmetic {
                self.copied(right)
            } else {
                self.value(right)
            };
            self.borrow(left);
        } else if is_arithmetic {
            return [self.copied(left), self.copied(right)].concat();
        } else {
            // The result is taken to point into no more than the left side did, as with `String`.
            let loans = self.value(left);
            self.value(right);
            return loans;
        }
        Loans::new()
    }

    fn structure(&mut self, literal: &syn::ExprStruct) -> Loans {
        let mut loans: Loans = literal
            .fields
            .iter()
            .flat_map(|field| self.operand(&field.expr))
            .collect();
        if let Some(base) = &literal.rest {
            let given = literal
                .fields
                .iter()
                .map(|field| field.member.clone())
                .collect();
            loans.extend(self.moved(
                base,
                Move::Base {
                    name: Box::new(literal.path.clone()),
                    given,
                },
            ));
        }
        loans
    }

    fn call(&mut self, expr: &Expr, call: &syn::ExprCall) -> Loans {
        let operands = arguments(expr);
        match (self.program.marker(expr).as_deref(), operands.as_slice()) {
            (Some(marker), _) => {
                let loans = self.marker(marker, &operands);
                if marker.diverges() {
                    self.frontier.clear();
                }
                loans
            }
            (None, [dropped]) if matches!(&*call.func, Expr::Path(path) if syntax::last_name(&path.path) == "drop") => {
                match place::is_place(self.program, dropped) {
                    true => self.moved(dropped, Move::Value { dropped: true }),
                    false => self.operand(dropped),
                }
            }
            (None, _)
                if matches!(bare(&call.func), Expr::Path(_)) && Use::of(&call.func).is_none() =>
            {
                operands
                    .iter()
                    .flat_map(|operand| self.operand(operand))
                    .collect()
            }
            (None, _) => self.invocation(&call.func, None, operands),
        }
    }

    /// A call of a method, or else of a closure.
    fn invocation(
        &mut self,
        receiver: &Expr,
        method: Option<&syn::Ident>,
        operands: Vec<&Expr>,
    ) -> Loans {
        let shape = Shape::of(self.program, receiver);
        let is_standard = method.is_some_and(|method| methods::is_standard(&shape, method));
        let (mut loans, root) = match self.locate(receiver) {
            Err(loans) => (loans, None),
            Ok(place) => {
                let root = place.root.var;
                let loans = match methods::passing(self.program, receiver, method) {
                    Passing::Consumes => self.take(place, Move::Value { dropped: false }),
                    // A method of the reference itself, as `Read` is of `&[u8]`, would borrow the variable.
                    Passing::Borrows
                        if shape.is_reference()
                            && (is_standard || !self.may_borrow_reference(root, method)) =>
                    {
                        self.read(place.root, place.path)
                    }
                    Passing::Borrows => self.borrow_place(&place),
                    Passing::Undecided => {
                        let loans = self.borrow_place(&place);
                        self.take(place, self.receiver(method));
                        loans
                    }
                };
                (loans, Some(root))
            }
        };
        let given: Loans = operands
            .iter()
            .flat_map(|operand| self.value(operand))
            .collect();
        if let Some(root) = root.filter(|_| method.is_some_and(methods::seems_to_store)) {
            self.store(root, &given);
            self.lend(&given);
        }
        loans.extend(given);
        for closure in operands.iter().filter(|operand| stores(operand)) {
            for mention in query::mentions(*closure) {
                if self.program[mention.var].mutable {
                    self.store(mention.var, &loans);
                }
            }
        }
        if !is_standard
            || operands
                .iter()
                .any(|operand| self.runs_unseen_code(operand))
        {
            self.lend(&loans);
        }
        loans
    }

    /// For a `&str`, `impl<T: Debug> Field for T` has `T = &str`, since a `str` has no size.
    fn may_borrow_reference(&self, var: Var, method: Option<&syn::Ident>) -> bool {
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
            || method
                .is_some_and(|name| crate::syntax::lists("as_ref as_mut borrow", &name.to_string()))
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
        match (marker, operands) {
            (Marker::Known(known), _) => return self.known(known, operands),
            // It starts at once, and all that it names is in the frame, so no closure is in the way.
            (Marker::Combinator(_), [running]) => {
                return arguments(running)
                    .into_iter()
                    .flat_map(|future| self.operand(future))
                    .collect();
            }
            (Marker::Unknown(_), _) => {
                let mut loans = Loans::new();
                for operand in operands {
                    match Use::of(operand) {
                        Some(mention) => loans.extend(self.read(mention, Vec::new())),
                        None => drop(self.maybe(|this| this.value(operand))),
                    }
                }
                self.lend(&loans);
                return loans;
            }
            (Marker::Iterate | Marker::See, [slot, value]) => {
                let loans = if matches!(marker, Marker::See) {
                    Loans::new()
                } else {
                    self.items(value)
                };
                Use::of(slot)
                    .into_iter()
                    .for_each(|slot| self.write(slot, Vec::new(), loans.clone()));
            }
            (Marker::Next, [iterator]) => {
                return Use::of(iterator)
                    .into_iter()
                    .flat_map(|iterator| self.read(iterator, Vec::new()))
                    .collect();
            }
            (Marker::BeginCall(call), [receiver]) => {
                return self.invocation(receiver, call.name(), Vec::new());
            }
            (Marker::Moved | Marker::Assumed(_), [operand]) => return self.value(operand),
            (Marker::Outcome(_), [ended, jumps @ ..]) => {
                let loans = self.value(ended);
                jumps
                    .iter()
                    .for_each(|jump| drop(self.maybe(|this| this.value(jump))));
                return loans;
            }
            // The arguments pass through the frame, where the call has been waiting.
            (Marker::FinishCall(_), [begun, ..]) => {
                let loans =
                    Loans::from_iter(operands.iter().flat_map(|operand| self.operand(operand)));
                Use::of(begun)
                    .into_iter()
                    .for_each(|begun| self.store(begun.var, &loans));
                return loans;
            }
            _ => {}
        }
        Loans::new()
    }

    fn known(&mut self, known: &Known, operands: &[&Expr]) -> Loans {
        let (eager, lazy) = operands.split_at(known.lazy_from.min(operands.len()));
        let mut loans = Loans::new();
        for (index, operand) in eager.iter().enumerate() {
            if index == 0 && known.family == Family::Write {
                let destination = self.borrow(operand);
                if !Shape::of(self.program, operand).target().is_quiet() {
                    self.lend(&destination);
                }
            } else {
                loans.extend(self.value(operand));
            }
        }
        if !lazy.is_empty() {
            loans.extend(self.maybe(|this| {
                Loans::from_iter(lazy.iter().flat_map(|operand| this.value(operand)))
            }));
        }
        if known.shows_address {
            self.lend(&loans);
        }
        let keeps = matches!(known.family, Family::Open | Family::Pin) && !known.result.is_closed();
        if keeps { loans } else { Loans::new() }
    }
}

/// Whether it is a closure that may put what it is given into a variable that it captures.
fn stores(argument: &Expr) -> bool {
    let is_store = |part: &Expr| {
        matches!(part, Expr::Assign(_))
            || matches!(part, Expr::MethodCall(call) if methods::seems_to_store(&call.method))
    };
    matches!(bare(argument), Expr::Closure(closure) if query::contains(&*closure.body, is_store))
}
