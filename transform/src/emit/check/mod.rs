//! The check: code that never runs, on which rustc gives the verdict that makes the machine sound.
//!
//! Every function has its source there, as it was written. One whose machine does something that
//! the source does not spell out also has the [`lifted`] function.

mod lifted;
mod probes;

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, Pat, Stmt, Token, parse_quote};

use super::Emitter;
use super::output::Body;
use crate::parse::Parameter;
use crate::syntax::{self, numbered};

impl Emitter<'_> {
    pub(super) fn checks(self) -> TokenStream {
        let (probes, source) = (self.probes(), self.source_check());
        let lifted = self
            .proofs
            .needs_lifted
            .then(|| self.lifted_check())
            .into_iter();
        quote!(if false { #probes #source } #(else if false { #lifted })*)
    }

    /// The call that takes the source.
    fn source_check(self) -> TokenStream {
        let edit = |number: usize, stmt: Stmt| match stmt {
            _ if self.hoisted.contains(&number) => None,
            // If the macro is no log line after all and hides a `let`, this does not parse.
            Stmt::Macro(syn::StmtMacro { mac, .. }) if self.proofs.log_lines.contains(&number) => {
                Some(parse_quote!(let () = #mac;))
            }
            Stmt::Macro(call)
                if !self.proofs.needs_lifted && self.proofs.evaluated.contains_key(&number) =>
            {
                Some(self.evaluating(call, self.proofs.evaluated[&number]))
            }
            stmt => Some(stmt),
        };
        let body = numbered::edited(&self.function.body, &edit);
        let (parameters, declares) = self.parameters(&body);
        let (typed, statements) = (self.typed_return(Body::Source), &body.stmts);
        // Before 2024, the tail's temporaries would outlive arguments that were declared in its block.
        let source = match declares
            && self.program.edition.has_long_temporaries()
            && syntax::tail(&body).is_some()
        {
            true => quote!({ #parameters #typed ({ #body }) }),
            false => {
                let stmts = vec![syntax::verbatim(quote!(#parameters #typed #(#statements)*))];
                syn::Block {
                    brace_token: body.brace_token,
                    stmts,
                }
                .into_token_stream()
            }
        };
        // A binding that was taken for a constant breaks this lint.
        let denies = self.proofs.has_constants && !self.program.names.is_written("non_snake_case");
        let lint = denies.then(|| quote!(#[deny(non_snake_case)]));
        let note = syntax::doc(
            "Never runs: rustc checks borrows, moves and `Send` on the source as written.",
        );
        let call = self.given(Body::Source, !self.proofs.lifted_decides, &source);
        quote!(#note #lint #call)
    }

    /// Hands a copy of the body to rustc. One of them `decides` whether the coroutine is `Send`.
    fn given(self, body: Body, decides: bool, block: &TokenStream) -> TokenStream {
        let ([call, verified], returns) = (self.words(["call", "verified"]), self.returns_of(body));
        match (decides, self.proofs.has_own_results) {
            (false, _) => quote!(#verified(async move #block);),
            (true, true) => quote!(#call.check_impl(#returns, async move #block);),
            (true, false) => quote!(#call.check(async move #block);),
        }
    }

    /// An assertion that does not compile unless it evaluates its argument at `position`, once.
    fn evaluating(self, mut call: syn::StmtMacro, position: usize) -> Stmt {
        let [first, evaluated] = self.words(["first", "evaluated"]);
        let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
        let mut arguments = call.mac.parse_body_with(parser).unwrap_or_default();
        if let Some(argument) = arguments.get_mut(position) {
            let borrow = syntax::borrow(syntax::take(argument), false);
            *argument = parse_quote!(*#first(#borrow, #evaluated = ()));
        }
        call.mac.tokens = arguments.into_token_stream();
        syntax::verbatim(quote!(let #evaluated; #call let () = #evaluated;))
    }

    /// Gives an `async` block the function's result type, which it has no syntax for.
    pub(super) fn typed_return(self, body: Body) -> TokenStream {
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
