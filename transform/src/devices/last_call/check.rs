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
use quote::{format_ident, quote};
use syn::{Expr, Ident, parse_quote};

use super::plan::Results;

use crate::emit::check::lifted::Lifted;
use crate::emit::spelling::Spelling;
use crate::ir::marker::{Assumption, Marker};
use crate::ir::place::{self, Place};
use crate::syntax;
use crate::syntax::call::Call;

impl Lifted<'_> {
    /// The call, which is not yet rewritten, with its question if it has one.
    pub fn call(&mut self, mut call: Call) -> Expr {
        let (plan, ghost) = (self.plan, call.receiver.clone());
        let is_taken = |it: &Marker| matches!(it, Marker::Assumed(Assumption::Taken));
        if self.asks() && plan.program.marks(&call.receiver, is_taken) {
            return self.on_value(call);
        }
        let root = Place::of(&plan.program, &ghost).map(|place| place.root);
        call.receiver = self.rewritten(call.receiver);
        let last = root.and_then(|root| plan.last_calls.get_key_value(&root));
        let made = match last.filter(|_| self.asks()) {
            None => {
                call.arguments = self.all_rewritten(call.arguments);
                call.into_expr()
            }
            Some((&root, last)) => {
                let (name, whole) = (&last.name, self.place_of(root));
                let mut place = ghost.clone();
                *place::root_mut(&mut place) = whole.clone();
                let its_type = self.type_of_place(&place);
                let way = match last.results {
                    Results::Taken => quote!(#its_type.taken_by(#name)),
                    _ => quote!(#name),
                };
                self.asked(call, &way, &whole, ghost)
            }
        };
        // In the arm no type is expected of a call that stands in a block, or whose results are merged.
        match last.is_some_and(|(_, it)| {
            !it.outside.is_empty() || matches!(it.results, Results::Merged | Results::Chained)
        }) {
            true => plan.helper("as_is", [made]),
            false => made,
        }
    }

    /// The arm has `rows().buffered(4)` as it is, with no slot for the stream. So the answer must be
    /// that the call consumes it.
    fn on_value(&mut self, mut call: Call) -> Expr {
        let name = self.new_name("receiver");
        let whole = syntax::path(name.clone());
        let value = self.rewritten(std::mem::replace(&mut call.receiver, whole.clone()));
        let (its_type, ty) = (self.type_of_place(&whole), self.plan.word("Type"));
        let made = self.asked(
            call,
            &quote!(#its_type.taken_by(#ty::UNKNOWN)),
            &whole,
            whole.clone(),
        );
        syntax::choice(
            value,
            vec![syntax::arm(parse_quote!(mut #name), None, made)],
        )
    }

    /// The `Type` of a place, which this does not borrow.
    fn type_of_place(&self, place: &Expr) -> TokenStream {
        let [never, ty, moved] = self.plan.words(["never", "Type", "moved"]);
        let both = quote!(if false { #never(); #ty::of(&#place) } else { #ty::UNKNOWN });
        quote!(#moved(#[allow(warnings, clippy::all, clippy::pedantic)] { #both }))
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
            let is_closure = matches!(syntax::bare(argument), Expr::Closure(_));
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
