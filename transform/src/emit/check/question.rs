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

use quote::{format_ident, quote};
use syn::{Expr, Ident, parse_quote};

use super::Lifted;
use crate::ir::place::{self, Place};
use crate::syntax;
use crate::syntax::call::Call;

impl Lifted<'_> {
    /// The call, which is not yet rewritten, with its question if it is a last call.
    pub(super) fn call(&mut self, mut call: Call) -> Expr {
        let emitter = self.emitter;
        let root = Place::of(&emitter.program, &call.receiver).map(|place| place.root);
        let planned = root.and_then(|root| Some((root, emitter.0.last_calls.get(&root)?)));
        let mut ghost = call.receiver.clone();
        syn::visit_mut::VisitMut::visit_expr_mut(self, &mut call.receiver);
        call.arguments
            .iter_mut()
            .for_each(|it| syn::visit_mut::VisitMut::visit_expr_mut(self, it));
        let Some((root, plan)) = planned else {
            return call.into_expr();
        };
        let ([it, never, ty], label) = (
            emitter.words(["it", "never", "Type"]),
            emitter.block_label("typed"),
        );
        *place::root_mut(&mut ghost) = parse_quote!((#it.0));
        let types = Vec::from_iter(call.arguments.iter().map(|_| self.new_type()));
        let ghost = call.with(ghost, types.iter().map(|name| parse_quote!(#name.any())));
        for (argument, name) in call.arguments.iter_mut().zip(&types) {
            // As the argument of `is`, `|line| ..` would not learn the type of `line`.
            *argument = match syntax::infers_parameters(argument) {
                true => {
                    parse_quote!(#label: { #[allow(unreachable_code)] if false { #never(); break #label #name.any(); } #argument })
                }
                false => syntax::call::Call {
                    receiver: syntax::path(name.clone()),
                    method: Some(method("is")),
                    arguments: vec![syntax::take(argument)],
                    parentheses: Default::default(),
                }
                .into_expr(),
            };
        }
        let (name, receiver) = (
            &plan.name,
            self.name(root.var, emitter.program.span_of(root)),
        );
        let question = parse_quote!(#name.ask(
                    #[allow(warnings, clippy::all, clippy::pedantic)]
        { #(#types = #ty::UNKNOWN;)* if false { #never(); #ty::of(&#receiver) } else { #ty::UNKNOWN } },
                    #[allow(warnings, clippy::all, clippy::pedantic)]
                    |mut #it| { #never(); || { #never(); _ = &#it; #ghost } },
                ));
        Call {
            receiver: question,
            method: Some(method("is")),
            arguments: vec![call.into_expr()],
            parentheses: Default::default(),
        }
        .into_expr()
    }

    fn new_type(&mut self) -> Ident {
        self.count += 1;
        let name = format_ident!("{}_{}", self.emitter.word("typed"), self.count);
        self.types.extend(quote!(let mut #name;));
        name
    }
}

fn method(name: &str) -> syntax::call::Method {
    syntax::call::Method {
        name: format_ident!("{name}"),
        turbofish: None,
    }
}
