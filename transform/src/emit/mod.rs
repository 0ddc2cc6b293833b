//! Emission: writes the function that the analysis has planned.

mod arm;
mod declarations;
mod opaque;
mod rewrite;
mod signature;
mod source;
mod table;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Ident;

use crate::ir::{Program, Role, Var};
use crate::parse::Form;
use crate::plan::Mode;
use crate::plan::Naming;
use crate::plan::Plan;
use crate::syntax;

/// A plan, and what writing it out has shown so far.
struct Emitter<'a> {
    plan: &'a Plan,
    program: &'a Program,
    naming: &'a Naming,
    /// The machine's `loop` is continued by its label.
    continues_by_label: Cell<bool>,
    /// A macro that is only taken for a log line could hide a `break` or a `continue`.
    guards_against_jumps: bool,
    is_hidden: bool,
    /// The closures that the source check must make borrow some variables, by their keys.
    captures: RefCell<HashMap<String, Vec<Var>>>,
    error: RefCell<Option<syn::Error>>,
}

/// If the machine `is_hidden`, an attribute below ours does not get to parse it.
pub fn emit(plan: &Plan, naming: &Naming, is_hidden: bool) -> syn::Result<TokenStream> {
    let (continues_by_label, captures, error) = Default::default();
    let guards_against_jumps = plan.program.has_log_line()
        && plan
            .labels
            .iter()
            .any(|label| label.kind == crate::ir::tree::Kind::Loop);
    let emitter = Emitter {
        plan,
        program: &plan.program,
        naming,
        continues_by_label,
        guards_against_jumps,
        is_hidden,
        captures,
        error,
    };
    let function = emitter.function();
    emitter.error.take().map_or(Ok(function), Err)
}

impl Emitter<'_> {
    fn function(&self) -> TokenStream {
        let function = &self.plan.function;
        let (declarations, machine) = (self.declarations(), self.machine());
        let (probes, checked) = self.source_check();
        let note = "Never runs: rustc checks borrows, moves and `Send` on the source as written.";
        let note = syntax::doc(note);
        let choice = quote!(if false { #probes #checked } else { #machine });
        let code = match function.form {
            Form::Coroutine | Form::ImplFuture => quote! {
                if false {
                    #probes
                    #note
                    #[allow(unused_doc_comments)]
                    return #checked;
                }
                #machine
            },
            Form::Awaited | Form::BoxedBlock => quote!((#choice).await),
            Form::Boxed => quote!(Box::pin(#choice)),
        };
        let (imports, items) = (
            self.program.names.imports(quote!(#declarations #code)),
            &self.plan.items,
        );
        let mut item = function.item.clone();
        let mut body = quote!(#imports #(#items)* #declarations #code);
        if self.is_hidden && matches!(function.form, Form::Awaited | Form::BoxedBlock) {
            body = quote!(::unawait::machine::verbatim!(#body));
        }
        if function.form == Form::BoxedBlock {
            body = quote!(Box::pin(async move { #body }));
        }
        item.block.stmts = vec![syntax::verbatim(body)];
        self.sign(&mut item);
        item.into_token_stream()
    }

    /// The call that puts the frame on the heap, with the `match` that resumes it.
    fn machine(&self) -> TokenStream {
        let [label, frame, continuation] =
            ["label", "frame", "continuation"].map(|name| self.shared(name));
        let arms: Vec<TokenStream> = (0..self.plan.labels.len())
            .map(|label| self.arm(label))
            .collect();
        let mut choice = quote!(match *#label { #(#arms)* });
        // Inside a labelled block, a hidden jump to the machine's own loop does not compile.
        if self.guards_against_jumps {
            choice = quote!('arm: { #choice });
        }
        let loop_label = self
            .continues_by_label
            .get()
            .then(|| self.loop_label())
            .into_iter();
        let (coroutine, output) = (self.import("Coroutine"), &self.program.output);
        let (start, first_frame, table) = (self.label_path(0), self.first_frame(), self.table());
        let (step, done) = (self.import("Step"), self.import("Done"));
        let callable = self.callable_bound().map(|_| self.any_output()).into_iter();
        let is_dereferenced =
            |var: Var| self.mode(var) == Mode::InPlace && self.program[var].role != Role::Future;
        let autorefs = self
            .program
            .vars()
            .any(is_dereferenced)
            .then(|| quote!(#[allow(dangerous_implicit_autorefs)]));
        quote! {
            #[allow(warnings, unused, clippy::all, clippy::pedantic)]
            #autorefs
            unsafe {
                let #frame = #first_frame;
                #coroutine::new(
                    #start,
                    #frame,
                    |#label, #frame, #continuation| -> #step<#output> {
                        #(if false { return #done(#callable); })*
                        #(#loop_label:)* loop { #choice }
                    },
                    #table,
                )
            }
        }
    }

    fn loop_label(&self) -> syn::Lifetime {
        syn::Lifetime::new(&format!("'{}", self.shared("resume")), Span::call_site())
    }

    fn shared(&self, name: &'static str) -> Ident {
        self.program.names.shared(name)
    }

    fn import(&self, name: &'static str) -> Ident {
        self.program.names.import(name)
    }

    fn mode(&self, var: Var) -> Mode {
        self.plan.analysis.modes[var.0]
    }

    /// `frame.field`
    fn slot(&self, var: Var) -> TokenStream {
        let (frame, field) = (self.shared("frame"), self.naming.field(var));
        quote!(#frame.#field)
    }

    /// `let pat = ..;` for a variable that stays in the frame too. rustc checks that it is `Copy`,
    /// unless it is evidently a `&mut`.
    fn copy(&self, var: Var, pat: TokenStream) -> TokenStream {
        let slot = self.slot(var);
        if self.program[var].shape.is_copy() {
            quote!(let #pat = #slot.get();)
        } else {
            quote!(let #pat = #slot.reuse();)
        }
    }

    fn label_path(&self, label: usize) -> TokenStream {
        let (name, variant) = (
            self.shared("Label"),
            Ident::new(&self.plan.labels[label].name, Span::call_site()),
        );
        quote!(#name::#variant)
    }

    fn refuse(&self, span: Span, message: impl std::fmt::Display) {
        self.error
            .borrow_mut()
            .get_or_insert(syn::Error::new(span, message));
    }
}
