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

use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Ident, parse_quote};

use crate::devices::closures::find;
use crate::emit::check::lifted::Lifted;
use crate::emit::spelling::Spelling;
use crate::ir::place::{self, Place};
use crate::syntax;
use crate::syntax::call::Call;

impl Lifted<'_> {
    /// The call, which is not yet rewritten, with its question if it is a last call.
    pub fn call(&mut self, mut call: Call) -> Expr {
        let (plan, mut ghost) = (self.plan, call.receiver.clone());
        let root = Place::of(&plan.program, &ghost).map(|place| place.root);
        let makes_closure = call.name().is_some_and(|it| it == "map")
            && call
                .arguments
                .iter()
                .any(|it| !find::inside(&plan.program, it).is_empty());
        call.receiver = self.rewritten(call.receiver);
        call.arguments = self.all_rewritten(call.arguments);
        let root = root.filter(|_| self.asks());
        let Some((&root, last)) = root.and_then(|root| plan.last_calls.get_key_value(&root)) else {
            return call.into_expr();
        };
        let [it, never, ty] = plan.words(["it", "never", "Type"]);
        let label = plan.block_label("typed");
        let (mut way, receiver) = (last.name.to_token_stream(), self.place_of(root));
        let type_of =
            |it: &Expr| quote!(if false { #never(); #ty::of(&#it) } else { #ty::UNKNOWN });
        if makes_closure && self.depth == 0 {
            *place::root_mut(&mut ghost) = receiver.clone();
            let its_type = type_of(&ghost);
            way = quote!((#its_type).way_of_map(#way));
        }
        *place::root_mut(&mut ghost) = parse_quote!((#it.0));
        let types = Vec::from_iter(call.arguments.iter().map(|_| self.new_name("typed")));
        self.types.extend(quote!(#(let mut #types;)*));
        let ghost = call.with(ghost, types.iter().map(|name| parse_quote!(#name.any())));
        for (argument, name) in call.arguments.iter_mut().zip(&types) {
            // As the argument of `is`, `|line| ..` would not learn the type of `line`.
            let other =
                quote!(#[allow(unreachable_code)] if false { #never(); break #label #name.any(); });
            *argument = match syntax::infers_parameters(argument) {
                true => parse_quote!(#label: { #other #argument }),
                false => is(syntax::path(name.clone()), syntax::take(argument)),
            };
        }
        let allow = quote!(#[allow(warnings, clippy::all, clippy::pedantic)]);
        let its_type = type_of(&receiver);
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
