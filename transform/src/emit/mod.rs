//! Emission: prints what the plan has decided. Nothing here decides, refuses or can fail.

pub mod check;
mod declarations;
mod imports;
#[cfg(feature = "views")]
pub mod layout;
pub mod machine;
#[cfg(feature = "views")]
mod notation;
pub mod output;
#[cfg(feature = "views")]
pub mod passes;
#[cfg(feature = "views")]
pub mod short;
mod signature;
pub mod spelling;
pub mod template;
mod traced;
mod words;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::parse::Form;
use crate::plan::Plan;
use crate::syntax;
use output::Body;

/// The function that returns the machine. If that `is_hidden`, an attribute below ours does not get
/// to parse it.
pub fn function(plan: &Plan, is_hidden: bool) -> TokenStream {
    let (form, krate, items) = (plan.function.form, &plan.options.krate, &plan.items);
    let (machine, started) = (machine::machine(plan), machine::started(plan));
    let (check, has_lifted) = check::check(plan);
    let end = plan.function.is_unit().then(|| quote!(;));
    let result = match form {
        Form::Coroutine | Form::ImplFuture => started,
        Form::Awaited | Form::BoxedBlock => quote!((#started).await #end),
        Form::Boxed => quote!(Box::pin(#krate::machine::ForDyn(#started))),
    };
    let (declarations, probes) = (declarations::all(plan), &plan.proofs.probes.outer);
    let bodies = [Body::Source, Body::Machine, Body::Lifted];
    let returns = output::returns(plan, &bodies[..2 + usize::from(has_lifted)]);
    // A `use std::io::Result;` in the body must not change what the signature's `Result` means.
    let (outer, inner) = (quote!(#returns #probes), quote!(#machine #check #result));
    let imported = |code: TokenStream, names_each| {
        TokenStream::from_iter([imports::imports(plan, &code, names_each), code])
    };
    let is_glob = |it: &syn::Item| matches!(it, syn::Item::Use(it) if syntax::has_glob(it));
    let mut body = match () {
        () if items.is_empty() => imported(quote!(#declarations #outer #inner), false),
        () if items.iter().any(is_glob) => {
            let (outer, inner) = (
                imported(outer, false),
                imported(quote!(#declarations #inner), true),
            );
            quote!(#[allow(unused_imports)] #outer { #(#items)* #inner })
        }
        () => imported(quote!(#outer { #(#items)* #declarations #inner }), false),
    };
    if is_hidden && matches!(form, Form::Awaited | Form::BoxedBlock) {
        body = quote!(#krate::machine::verbatim!(#body) #end);
    }
    if form == Form::BoxedBlock {
        body = quote!(Box::pin(async move { #body }));
    }
    let mut item = plan.function.item.clone();
    item.block.stmts = vec![syntax::verbatim(body)];
    signature::sign(plan, &mut item);
    item.into_token_stream()
}
