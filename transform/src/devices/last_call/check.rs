//! Asks rustc whether a last call takes its receiver.
//!
//! `response.text(limit)` becomes, in the check,
//!
//! ```text
//! text.ask(Type::of(&response), |mut it| || { _ = &it; it.0.text(type_1.any()) })
//!     .is(response.text(type_1.is(limit)))
//! ```
//!
//! How the inner closure captures `it` is the answer. It must capture nothing else that could show
//! in its auto traits, so each argument reaches it only as a `Type`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Ident, parse_quote};

use super::{arm::in_their_order, plan::Results};
use crate::emit::check::lifted::Lifted;
use crate::emit::spelling::Spelling;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Place};
use crate::ir::usage::{How, Usage};
use crate::ir::{Use, query};
use crate::syntax;
use crate::syntax::call::Call;

impl Lifted<'_> {
    /// The call, which is not yet rewritten, with its question if it has one.
    pub fn call(&mut self, mut call: Call, is_begun: bool) -> Expr {
        let (plan, place) = (self.plan, call.receiver.clone());
        let root = Place::of(&plan.program, &place).map(|place| place.root);
        call.receiver = self.rewritten(call.receiver);
        let Some((&root, last)) = root.and_then(|root| plan.last_calls.get_key_value(&root)) else {
            let ty = plan.word("Type");
            return match plan.program.marks(&place, Marker::is_taken) {
                true if self.asks() => self.by_value(call, &quote!(#ty::UNKNOWN)),
                true => self.unasked(call, true),
                false => self.unasked(call, is_begun),
            };
        };
        let (way, whole) = (last.name.to_token_stream(), self.place_of(root));
        let again = (last.results == Results::Merged).then(|| call.clone());
        let made = match last.results {
            _ if !self.asks() => self.unasked(call, true),
            Results::Taken => {
                call.receiver = syntax::fill(parse_quote!((_,).0), [call.receiver]);
                self.by_value(call, &way)
            }
            _ => self.asked(call, &way, &whole, place),
        };
        match again {
            // The arm may have an `Either`, which has other methods than the future itself. So must this.
            Some(again) => {
                let [either, never] = plan.words(["Either", "never"]);
                let both = parse_quote!((if true { #either::Left(_) } else { #never(); #either::Right(_) }).merged());
                let parts = [made, self.unasked(again, true)];
                self.own(syntax::fill(both, parts))
            }
            // In the arm no type is expected of a call that stands in a block, or in an `Either`.
            None if !last.outside.is_empty() || last.results == Results::Chained => {
                plan.helper("as_is", [made])
            }
            None => made,
        }
    }

    /// What the check keeps of a call that the machine begins here, and that it makes only after the arguments.
    ///
    /// That is the same unless the arguments assign the receiver, as in `span.close({ span = new(); .. })`.
    /// So what the old value borrows must last until the call, and a call that consumes it is refused.
    pub fn begun(&mut self, receiver: &Expr) -> Expr {
        let [ty, unchanged, boxed] = self.plan.words(["Type", "unchanged", "boxed"]);
        if let Some((Place { root, path, .. }, way, held)) = self.frozen(receiver) {
            let place = place::follow(self.place_of(root).into_token_stream(), &path);
            let borrow =
                quote!(if false { #way.by_value(); #unchanged(&#place) } else { *#boxed() });
            self.ahead
                .push(syntax::verbatim(quote!(let #held = #borrow;)));
        }
        let names = self
            .replaced_in(receiver)
            .into_iter()
            .map(|it| self.local(it.var));
        Expr::Verbatim(quote!((#(#ty::of(&#names),)*)))
    }

    /// That call, with these `operands`: what [`Self::begun`] gave, and then the arguments.
    pub fn finished(&mut self, call: &Call, mut operands: Vec<Expr>) -> Expr {
        let (plan, mut call) = (self.plan, call.clone());
        call.arguments = operands.split_off(1);
        let (types, frozen) = (operands.remove(0), self.frozen(&call.receiver));
        // Nothing after the call is checked if that never returns.
        let is_replaced = !self.replaced_in(&call.receiver).is_empty();
        if let Some(last) = call.arguments.last_mut().filter(|_| is_replaced) {
            *last = plan.helper("first", [syntax::take(last), types.clone()]);
        }
        let mut made = self.call(call, true);
        if let Some((.., held)) = frozen {
            made = plan.helper("second", [plan.helper("drop", [syntax::path(held)]), made]);
        }
        // The arm has the call in a block of its own, where no type is expected of it.
        plan.helper(
            "as_is",
            [plan.helper("first", [made, self.rewritten(types)])],
        )
    }

    /// The receiver of a begun call, if the call may consume it and something may assign it. With it come
    /// the call's question, and a name for the borrow that forbids that.
    fn frozen(&self, receiver: &Expr) -> Option<(Place, Ident, Ident)> {
        let place = Place::of(&self.plan.program, receiver).filter(|_| self.asks())?;
        let way = self.plan.last_calls.get(&place.root)?.name.clone();
        let held = self.plan.word(&format!("{way}_meanwhile"));
        let may_assign = |it: &Usage| matches!(it.how, How::Assigned | How::Tokens);
        let is_assigned = self.plan.usages.of_variable(place.root.var).any(may_assign);
        (is_assigned && self.plan[place.root.var].is_named()).then_some((place, way, held))
    }

    /// The mentions in a receiver of those variables that something may give another value.
    fn replaced_in(&self, receiver: &Expr) -> Vec<Use> {
        let replaces = |it: &Usage| it.is_store() || matches!(it.how, How::Tokens);
        let mut mentions = query::mentions(receiver);
        mentions.retain(|it| self.plan.usages.of_variable(it.var).any(replaces));
        mentions
    }

    fn unasked(&mut self, mut call: Call, is_in_order: bool) -> Expr {
        call.arguments = self.all_rewritten(call.arguments);
        if is_in_order {
            in_their_order(&mut call.arguments);
        }
        call.into_expr()
    }

    /// The arm has only `rows.take().buffered(4)`. So the answer must be that the call consumes its receiver,
    /// or else that is a copy or a reference, which the call does not change.
    fn by_value(&mut self, mut call: Call, way: &TokenStream) -> Expr {
        let (name, ty) = (self.new_name("receiver"), self.plan.word("Type"));
        let whole = syntax::path(name.clone());
        let value = std::mem::replace(&mut call.receiver, whole.clone());
        let way = quote!(#ty::of(&#name).taken_by(#way));
        let made = self.asked(call, &way, &whole, whole.clone());
        self.own(syntax::choice(
            value,
            vec![syntax::arm(parse_quote!(#name), None, made)],
        ))
    }

    /// The call, whose arguments are not yet rewritten, with the question of which `way` it takes its
    /// receiver. That is the `place`, in the variable `whole`.
    fn asked(&mut self, mut call: Call, way: &TokenStream, whole: &Expr, mut place: Expr) -> Expr {
        let [it, never, ty] = self.plan.words(["it", "never", "Type"]);
        let label = self.plan.block_label("typed");
        *place::root_mut(&mut place) = parse_quote!((#it.0));
        let types = Vec::from_iter(call.arguments.iter().map(|_| self.new_name("typed")));
        self.types.extend(quote!(#(let mut #types;)*));
        let ghost = call.with(place, types.iter().map(|name| parse_quote!(#name.any())));
        for (argument, name) in call.arguments.iter_mut().zip(&types) {
            let is_closure = syntax::is_closure(argument);
            let value = self.rewritten(syntax::take(argument));
            // As the argument of `is`, `|line| ..` would learn neither the type of `line` nor its result's.
            let other =
                quote!(#[allow(unreachable_code)] if false { #never(); break #label #name.any(); });
            *argument = match is_closure {
                true => parse_quote!(#label: { #other #value }),
                false => is(syntax::path(name.clone()), value),
            };
        }
        let allow = quote!(#[allow(warnings, clippy::all, clippy::pedantic)]);
        let its_type = quote!(if false { #never(); #ty::of(&#whole) } else { #ty::UNKNOWN });
        let closure = quote!(|mut #it| { #never(); || { #never(); _ = &#it; #ghost } });
        let question =
            quote!(#way.ask(#allow { #(#types = #ty::UNKNOWN;)* #its_type }, #allow #closure));
        is(Expr::Verbatim(question), call.into_expr())
    }

    pub fn new_name(&mut self, stem: &str) -> Ident {
        self.count += 1;
        format_ident!("{}_{}", self.plan.word(stem), self.count)
    }
}

/// `ty.is(value)`
fn is(ty: Expr, value: Expr) -> Expr {
    syntax::fill(parse_quote!(_.is(_)), [ty, value])
}
