//! Emission: prints what the plan has decided. Nothing here decides, refuses or can fail.

mod check;
mod declarations;
mod imports;
#[cfg(feature = "views")]
pub mod layout;
mod machine;
#[cfg(feature = "views")]
mod notation;
mod output;
#[cfg(feature = "views")]
pub mod passes;
#[cfg(feature = "views")]
pub mod short;
mod signature;
mod spelling;
mod table;
mod template;
mod traced;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Ident;

use crate::ir::{Role, Var};
use crate::parse::Form;
use crate::plan::{Mode, Plan};
use crate::syntax;

/// A plan, with the spellings that all printers share.
#[derive(Clone, Copy)]
struct Emitter<'a>(&'a Plan);

impl std::ops::Deref for Emitter<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.0
    }
}

/// The function that returns the machine. If that `is_hidden`, an attribute below ours does not get
/// to parse it.
pub fn function(plan: &Plan, is_hidden: bool) -> TokenStream {
    let (emitter, form, krate) = (Emitter(plan), plan.function.form, &plan.krate);
    let (start, machine, appendix) = (emitter.start(), emitter.machine(), emitter.appendix());
    let (checks, has_lifted) = emitter.checks();
    let (started, end) = (
        emitter.started(),
        plan.function.is_unit().then(|| quote!(;)),
    );
    let result = match form {
        Form::Coroutine | Form::ImplFuture => started,
        Form::Awaited | Form::BoxedBlock => quote!((#started).await #end),
        Form::Boxed => quote!(Box::pin(#started)),
    };
    let code = quote!(#start #machine #appendix #checks #result);
    let (outside, declarations, items) = (
        [emitter.returns(has_lifted), emitter.outer_probes()],
        emitter.declarations(),
        &plan.items,
    );
    // A `use std::io::Result;` in the body must not change what the signature's `Result` means.
    let mut body = match items.is_empty() {
        true => quote!(#declarations #(#outside)* #code),
        false => quote!(#(#outside)* { #(#items)* #declarations #code }),
    };
    body = [emitter.imports(&body), body].into_iter().collect();
    if is_hidden && matches!(form, Form::Awaited | Form::BoxedBlock) {
        body = quote!(#krate::machine::verbatim!(#body) #end);
    }
    if form == Form::BoxedBlock {
        body = quote!(Box::pin(async move { #body }));
    }
    let mut item = plan.function.item.clone();
    item.block.stmts = vec![syntax::verbatim(body)];
    emitter.sign(&mut item);
    item.into_token_stream()
}

impl Emitter<'_> {
    /// One of the machine's own names, such as `frame` or `Done`.
    fn word(self, name: &str) -> Ident {
        self.program.names.word(name)
    }

    fn words<const N: usize>(self, names: [&str; N]) -> [Ident; N] {
        names.map(|name| self.word(name))
    }

    /// rustc and clippy warn of the source, and so must not warn of its other copies too.
    fn silence(self) -> TokenStream {
        let is_dereferenced =
            |var| self.mode(var) == Mode::InPlace && self.program[var].role != Role::Future;
        let autorefs = (self.program.vars().any(is_dereferenced))
            .then(|| quote!(dangerous_implicit_autorefs,));
        let statics = self
            .program
            .names
            .is_written("unsafe")
            .then(|| quote!(static_mut_refs,));
        quote!(#[allow(warnings, #autorefs #statics clippy::all, clippy::pedantic)])
    }

    /// One of its block labels, such as `'arm`.
    fn block_label(self, name: &str) -> syn::Lifetime {
        syn::Lifetime::new(&format!("'{}", self.word(name)), Span::call_site())
    }

    /// `frame.field`. An awaited future is `wait.field`, or `wait` if there is no other.
    fn slot(self, var: Var) -> TokenStream {
        let (is_future, field) = (
            self.program[var].role == Role::Future,
            self.naming.field(var),
        );
        let holder = if is_future {
            self.wait()
        } else {
            self.word("frame")
        };
        match is_future && self.futures().nth(1).is_none() {
            true => quote!(#holder),
            false => quote!(#holder.#field),
        }
    }

    /// With a span of the user's, a `?` after it has the user's line and not the attribute's.
    fn wait(self) -> Ident {
        let mut wait = self.word("wait");
        wait.set_span(self.function.item.sig.ident.span());
        wait
    }

    /// `Label::Name`
    fn label_path(self, label: usize) -> TokenStream {
        let (name, variant) = (self.word("Label"), self.variant(label));
        quote!(#name::#variant)
    }

    fn variant(self, label: usize) -> Ident {
        Ident::new(&self.labels[label].name, Span::call_site())
    }

    /// The machine is a closure, in which no variable can be called `self`.
    fn without_self(self, code: &impl ToTokens) -> TokenStream {
        syntax::tokens::rename_self(code.to_token_stream(), &self.word("this"))
    }
}
