//! The check: code that never runs, on which rustc gives the verdict that makes the machine sound.
//!
//! It is the [`lifted`] function, which takes the machine's steps in safe code. If those are only
//! the source's own, it is written as the source is. If not, the source stands beside it, so that
//! rustc's errors and warnings are about what the user wrote.

pub mod lifted;
mod markers;
mod statements;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, Stmt};

use super::output::Body;
use crate::devices::inspection;
use crate::ir::marker::Marker;
use crate::parse::Parameter;
use crate::plan::Plan;
use crate::syntax::{self, doc};
use lifted::{Lifted, Purpose};

const NOTES: [&str; 3] = [
    "Never runs: rustc checks borrows, moves and `Send` on the source, and what inspection shows.",
    "Never runs: rustc checks borrows, moves and `Send` on the source as written.",
    "And again on the steps that the machine takes, in its order, with what inspection shows.",
];

/// Also says whether it has two copies of the body.
pub fn check(plan: &Plan) -> (TokenStream, bool) {
    let ([call, either], silence) = (plan.words(["call", "Either"]), plan.silence());
    let (lifted, differs) = Lifted::function(plan, Purpose::Steps);
    let [alone, first, second] = NOTES.map(doc);
    // clippy lets a function give a future, and warns of a block that does.
    let gives_future = syntax::has_word(&plan.function.output, "Future");
    let lint = gives_future.then(|| quote!(#[allow(clippy::async_yields_async)]));
    let body = if differs { source } else { Lifted::as_written };
    let written = with_parameters(plan, body(plan));
    let (written, lifted) = (quote!(async move #written), Body::Lifted.held(plan, lifted));
    let check = match plan.program.has_own_results {
        true => quote!(#call.check_apart),
        false => quote!(#call.check),
    };
    let check = match () {
        () if !differs => {
            let written = Body::Source.held(plan, written);
            quote!(#alone #lint #check(#written);)
        }
        () if plan.proofs.lifted_decides => quote! {
            if false { #first #lint let _ = #written; loop {} }
            #second #silence #check(#lifted);
        },
        () => quote! {
            #check(if false { #first #lint #either::Left(#written) }
                else { #second #silence #either::Right(#lifted) });
        },
    };
    let units = plan.suspensions().filter(|from| from.is_unit);
    let units = units.filter(|from| !plan.program.marks(&from.awaited, Marker::is_join));
    let units = Vec::from_iter(units.map(|from| plan.slot(from.slot)));
    let wait = plan.wait();
    let units = (!units.is_empty()).then(|| {
        let note = doc("These awaits stand where `()` is expected.");
        // After an output of type `!`, rustc would not hold the check to the signature's lifetimes.
        quote!(#note #silence if false { let #wait = #call.wait(); unsafe { #(let () = #units.output();)* } })
    });
    let (probes, gates) = (&plan.proofs.probes.inner, inspection::check::gates(plan));
    let orders = statements::orders(plan);
    let check = quote!(if false { #probes #units #gates #orders #check });
    (check, differs)
}

/// The body without the items that have moved to the top of the function.
fn source(plan: &Plan) -> syn::Block {
    /// Each goes once, outermost first: an inner block may have the same text with another meaning.
    struct Remover(Vec<String>);
    impl VisitMut for Remover {
        fn visit_block_mut(&mut self, block: &mut syn::Block) {
            let is_item = |stmt: &Stmt| matches!(stmt, Stmt::Item(_) | Stmt::Macro(_));
            let mut has_moved = |stmt: &Stmt| {
                let text = quote!(#stmt).to_string();
                self.0.extract_if(.., |it| *it == text).next().is_some()
            };
            block.stmts.retain(|it| !(is_item(it) && has_moved(it)));
            visit_mut::visit_block_mut(self, block);
        }

        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }
    let mut body = plan.function.body.clone();
    let items = plan.items.iter().map(|item| quote!(#item).to_string());
    Remover(items.collect()).visit_block_mut(&mut body);
    body
}

/// The block of an `async move` that does what the function with this `body` does.
///
/// It names each argument whole, so that it owns all of it.
fn with_parameters(plan: &Plan, body: syn::Block) -> TokenStream {
    let mentioned = syntax::idents(&plan.function.body);
    let (mut plain, mut lets) = (Vec::new(), Vec::new());
    for Parameter {
        name,
        pat,
        attributes,
        ..
    } in &plan.function.parameters
    {
        let is_ignored = name.to_string().starts_with('_');
        let lints = quote!(
            clippy::used_underscore_binding,
            clippy::no_effect_underscore_binding
        );
        let allow = is_ignored.then(|| quote!(#[allow(#lints)]));
        // A `let` keeps rustc's warning about an argument that is not used.
        let binding = quote!(#(#attributes)* #allow let #pat = #name;);
        // Without one it would outlive every `let`, and so an earlier argument could borrow it.
        let is_used = mentioned.contains(name) && !is_ignored && lets.is_empty();
        match pat {
            _ if name == "self" => plain.push(name),
            Pat::Ident(it) if it.ident == *name && it.mutability.is_none() && is_used => {
                plain.push(name)
            }
            Pat::Ident(it) if it.ident == *name => lets.push(binding),
            _ => lets.push(quote!(let mut #name = #name; #binding)),
        }
    }
    let named = match plain.as_slice() {
        [] => quote!(),
        [only] => quote!(let _ = &#only;),
        names => quote!(let _ = (#(&#names),*);),
    };
    let (typed, statements) = (Body::Source.typed(plan), &body.stmts);
    // Before 2024, the tail's temporaries would outlive arguments that were declared in its block.
    let has_long_tail =
        plan.program.edition.has_long_temporaries() && syntax::tail(&body).is_some();
    if has_long_tail && !lets.is_empty() {
        return quote!({ #named #(#lets)* #typed ({ #body }) });
    }
    let stmts = vec![syntax::verbatim(
        quote!(#named #(#lets)* #typed #(#statements)*),
    )];
    syn::Block { stmts, ..body }.into_token_stream()
}
