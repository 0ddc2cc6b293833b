//! The check: code that never runs, on which rustc gives the verdict that makes the machine sound.
//!
//! It is the [`lifted`] function, which takes the machine's steps in safe code. If those are only
//! the source's own, it is written as the source is. If not, the source stands beside it, so that
//! rustc's errors and warnings are about what the user wrote.

mod claims;
mod lifted;
mod probes;
mod question;

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, Stmt};

use super::Emitter;
use super::output::Body;
use crate::parse::Parameter;
use crate::syntax;
use lifted::Lifted;

impl Emitter<'_> {
    /// Also says whether it has two copies of the body.
    pub(super) fn checks(self) -> (TokenStream, bool) {
        let ([call, either], probes, asked) =
            (self.words(["call", "Either"]), self.probes(), self.asked());
        let (lifted, differs) = Lifted::function(self);
        // A binding that was taken for a constant breaks this lint.
        let denies = self.proofs.has_constants && !self.program.names.is_written("non_snake_case");
        let lint = denies.then(|| quote!(#[deny(non_snake_case)]));
        let [alone, source, steps] = [
            "Never runs: rustc checks borrows, moves and `Send` on the source, and what inspection shows.",
            "Never runs: rustc checks borrows, moves and `Send` on the source as written.",
            "And again on the steps that the machine takes, in its order, with what inspection shows.",
        ]
        .map(syntax::doc);
        let written = self.with_parameters(if differs {
            self.source()
        } else {
            Lifted::as_written(self)
        });
        let silence = self.silence();
        let check = match () {
            () if !differs => quote!(#alone #lint #call.check(async move #written);),
            () if self.proofs.lifted_decides => quote! {
                if false { #source #lint let _ = async move #written; loop {} }
                #steps #silence #call.check(#lifted);
            },
            () => {
                quote!(#call.check(if false { #source #lint #either::Left(async move #written) } else { #steps #silence #either::Right(#lifted) });)
            }
        };
        (quote!(if false { #probes #asked #check }), differs)
    }

    /// The body without the items that have moved to the top of the function.
    fn source(self) -> syn::Block {
        struct Remover(HashSet<String>);
        impl VisitMut for Remover {
            fn visit_block_mut(&mut self, block: &mut syn::Block) {
                let is_item = |stmt: &Stmt| matches!(stmt, Stmt::Item(_) | Stmt::Macro(_));
                block.stmts.retain(|stmt| {
                    !is_item(stmt) || !self.0.contains(&stmt.to_token_stream().to_string())
                });
                visit_mut::visit_block_mut(self, block);
            }

            fn visit_item_mut(&mut self, _: &mut syn::Item) {}
        }
        let mut body = self.function.body.clone();
        if !self.items.is_empty() {
            Remover(
                self.items
                    .iter()
                    .map(|item| item.to_token_stream().to_string())
                    .collect(),
            )
            .visit_block_mut(&mut body);
        }
        body
    }

    /// The block of an `async move` that does what the function with this `body` does.
    fn with_parameters(self, body: syn::Block) -> TokenStream {
        let (parameters, declares) = self.parameters(&self.function.body);
        let (typed, statements) = (self.typed_return(Body::Source), &body.stmts);
        // Before 2024, the tail's temporaries would outlive arguments that were declared in its block.
        if declares && self.program.edition.has_long_temporaries() && syntax::tail(&body).is_some()
        {
            return quote!({ #parameters #typed ({ #body }) });
        }
        let stmts = vec![syntax::verbatim(quote!(#parameters #typed #(#statements)*))];
        syn::Block { stmts, ..body }.into_token_stream()
    }

    /// Gives an `async` block the function's result type, which it has no syntax for.
    pub(super) fn typed_return(self, body: Body) -> TokenStream {
        if crate::wrong::is_unchecked() && !matches!(body, Body::Machine) {
            let (returns, never) = (self.returns_of(body), self.word("never"));
            let typed = (!self.proofs.returns_nothing).then(|| quote!(return #returns.any();));
            return quote!(#never(); #typed);
        }
        if self.proofs.returns_nothing {
            return TokenStream::new();
        }

        let is_never = matches!(&self.function.item.sig.output, syn::ReturnType::Type(_, output) if matches!(**output, syn::Type::Never(_)));
        let (never, returns) = (
            is_never.then(|| quote!(#[allow(unreachable_code, clippy::diverging_sub_expression)])),
            self.returns_of(body),
        );
        let note = syntax::doc("Only tells rustc the type of this block's result.");
        quote!(#note #never let true = true else { return #returns.any() };)
    }

    /// Names each argument whole, so that the block owns all of it. Says whether it has a `let`.
    fn parameters(self, body: &syn::Block) -> (TokenStream, bool) {
        let mut mentioned = HashSet::new();
        syntax::each_ident(body.to_token_stream(), &mut |ident| {
            _ = mentioned.insert(ident.to_string())
        });
        // A `let` keeps rustc's warning about an argument that is not used.
        let is_plain = |Parameter { name, pat, .. }: &&Parameter| {
            name == "self"
                || mentioned.contains(&name.to_string())
                    && !name.to_string().starts_with('_')
                    && matches!(pat, Pat::Ident(plain) if plain.ident == *name && plain.mutability.is_none())
        };
        let (plain, bound): (Vec<&Parameter>, Vec<&Parameter>) =
            self.0.function.parameters.iter().partition(is_plain);
        let named = match Vec::from_iter(plain.iter().map(|parameter| &parameter.name)).as_slice() {
            [] => quote!(),
            [only] => quote!(let _ = &#only;),
            names => quote!(let _ = (#(&#names),*);),
        };
        let lets = bound.iter().map(|parameter| rebinding(parameter));
        (quote!(#named #(#lets)*), !bound.is_empty())
    }
}

fn rebinding(
    Parameter {
        name,
        pat,
        attributes,
        ..
    }: &Parameter,
) -> TokenStream {
    let is_ignored = name.to_string().starts_with('_');
    let allow = is_ignored.then(
        || quote!(#[allow(clippy::used_underscore_binding, clippy::no_effect_underscore_binding)]),
    );
    let binding = quote!(#(#attributes)* #allow let #pat = #name;);
    match pat {
        Pat::Ident(plain) if plain.ident == *name => binding,
        _ => quote!(let mut #name = #name; #binding),
    }
}
