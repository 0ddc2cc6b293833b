//! Places that the source names before an await, and the machine after it.
//!
//! In `write!(log, "{}", next().await)`, rustc runs the `Deref` of `log` first. No variable can hold
//! what that gives, since only the types say whether it is `deref` or `deref_mut`, and how often.
//! Nobody can tell if it is the `Deref` of a `Box` or the like. So the check asks whether it is.

use quote::{quote, quote_spanned};
use syn::{Expr, parse_quote};

use super::Lowerer;
use crate::ir::tree::Statement;
use crate::ir::usage::{How, Usage};
use crate::ir::{Shape, Use, place, query};
use crate::syntax::{self, bare};

impl Lowerer<'_> {
    /// The place is named late, and a method or an index is applied to it.
    pub(super) fn late_receiver(&mut self, place: &mut Expr) {
        self.late_place(place);
        self.has_pure_deref(place, None, &[]);
    }

    /// Evaluates all that a lowered place needs, so that it can be named after a suspension.
    pub(super) fn late_place(&mut self, place: &mut Expr) {
        self.settle(place);
        self.has_pure_steps(place, &[]);
        if query::contains(&*place, |part| matches!(part, Expr::Index(_))) {
            // An index that is out of bounds panics here, before the suspension.
            let touched = syntax::borrow(self.copy_of(place), false);
            self.plain(syntax::local(parse_quote!(_), touched));
        }
    }

    /// The left side of `stats.total += value`, which rustc too names last if both are numbers.
    pub(super) fn late_target(&mut self, place: &Expr, value: &Expr) {
        // A macro or a closure must be printed once, so nothing is asked of a value that has one.
        let is_unique = |part: &Expr| {
            self.program.marker(part).is_some() || matches!(part, Expr::Closure(_) | Expr::Async(_))
        };
        match query::contains(value, is_unique) {
            true => self.has_pure_steps(place, &[]),
            false => {
                let sides = [self.address(place), self.copy_of(value)];
                self.has_pure_steps(place, &sides);
            }
        }
    }

    /// In `connect(&CONFIG, port().await)`, a coercion may run the `Deref` that starts a `LazyLock`.
    pub(super) fn late_statics(&mut self, arguments: Vec<&Expr>) {
        let waiting = arguments.iter().rposition(|it| self.suspends(*it));
        for argument in &arguments[..waiting.unwrap_or(0)] {
            if let Expr::Reference(borrow) = bare(argument)
                && syntax::seems_static(&borrow.expr)
            {
                self.has_pure_deref(&borrow.expr, None, &[]);
            }
        }
    }

    /// Refuses `rows[{ rows = &other; next().await }]`, where rustc has already followed `rows`.
    pub(super) fn keeps_its_way(&mut self, way: Option<&Expr>, later: &[&Expr]) {
        let Some(way) = way.and_then(|it| place::Place::of(self.program, it)) else {
            return;
        };
        let (var, shape) = (way.root.var, self.program[way.root.var].shape.clone());
        for Usage { place, how, .. } in later.iter().flat_map(|&it| self.usages.within(it, var)) {
            let is_lent = matches!((how, &shape), (How::Other, Shape::Shared(_)));
            let changes = is_lent || matches!(how, How::Assigned) && !shape.is_closed();
            if changes && !place.indexed && way.path.starts_with(&place.path) {
                let message = "`#[suspend]` would find the place before this through the new \
                               value: keep the old one with `let` first";
                (self.program).refuse(self.program.span_of(place.root), message);
            }
        }
    }

    /// Asks about each step on the way to a place: in `a.b[0]`, about `a` and about `a.b`.
    fn has_pure_steps(&mut self, mut place: &Expr, sides: &[Expr]) {
        while let Some(base) = place::base(place) {
            let index = match bare(place) {
                Expr::Index(step) => Some(&*step.index),
                _ => None,
            };
            self.has_pure_deref(base, index, sides);
            place = base;
        }
    }

    /// Has the check refuse a `Deref` on this place that is not std's, and likewise its `index`,
    /// unless the two `sides` of a `+=` are given and are numbers.
    fn has_pure_deref(&mut self, place: &Expr, index: Option<&Expr>, sides: &[Expr]) {
        let is_collection = Use::of(place).is_some_and(|it| self.program[it.var].is_collection());
        if index.is_none() && (is_collection || self.shape(place).target().is_closed()) {
            return;
        }
        let [late, never] = ["late", "never"].map(|name| self.program.names.word(name));
        let span = self.span_of(place);
        let start = match sides {
            [] => quote!(#late(_)),
            _ => quote!(#late(_).and(_).unless_numbers(#late(_))),
        };
        // Each call goes one `Deref` further. Four are enough for `&mut Arc<Box<Vec<T>>>`.
        let steps = vec![quote_spanned!(span=> .past_deref()); 4];
        let end = match index {
            Some(_) => quote_spanned!(span=> .has_pure_index(_)),
            None => quote_spanned!(span=> .has_no_deref()),
        };
        // After `never()`, rustc checks types but no borrows.
        let note = syntax::doc("The machine names this place late, so each `Deref` must be std's.");
        let question = parse_quote!(#note if false { #never(); #start #(#steps)* #end; });
        let mut parts = [sides, &[self.address(place)]].concat();
        parts.extend(index.map(|index| self.copy_of(index)));
        let proof = syntax::statement(syntax::fill(question, parts));
        self.out.push(Statement::Proof(proof));
    }

    /// A pointer to the place. A packed field allows only a raw one, and a constant only a reference.
    fn address(&mut self, place: &Expr) -> Expr {
        let address = match Use::of(place::root(place)) {
            Some(_) => parse_quote!(&raw const _),
            None => parse_quote!(&_),
        };
        syntax::fill(address, [self.copy_of(place)])
    }
}
