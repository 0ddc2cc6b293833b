//! The machine: the call that puts the frame on the heap, and the `match` that resumes it.

mod arm;
mod closure;
mod last_call;
mod macros;
mod opaque;
mod parts;
mod replay;
mod result;
mod rewrite;

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use super::output::Body;
use crate::ir::Role;
use crate::plan::{Mode, Returning};
use crate::syntax;

impl Emitter<'_> {
    pub(super) fn machine(self) -> TokenStream {
        let [call, label, frame, wait, continuation] =
            self.words(["call", "label", "frame", "wait", "continuation"]);
        let arms = (0..self.labels.len()).map(|label| self.arm(label));
        let mut choice = quote!(match *#label { #(#arms)* });
        if self.scripts.is_labelled {
            let arm = self.block_label("arm");
            choice = quote!(#arm: { #choice });
        }
        let arguments = self.0.crossings[0].kept.iter().map(|kept| {
            let (argument, slot) = (&self.0.program[kept.var].ident, self.slot(kept.var));
            quote!(let #call = #call.argument(#argument, |#frame| &#slot);)
        });
        let (method, how) = match self.returning {
            Returning::Plain | Returning::Infallible => (
                quote!(arms),
                "Each arm runs from its label to the next, and gives that as its value.".to_owned(),
            ),
            Returning::Inside { variant, .. } => (
                quote!(try_arms),
                format!(
                    "Each arm gives the next label. `Done` and `Suspended` stand in `{variant}`, so that `?` works."
                ),
            ),
        };
        let (how, what) = (
            syntax::doc(&how),
            syntax::doc(
                "For inspection: the labels with their lines, and which each variable crosses.",
            ),
        );
        let is_dereferenced =
            |var| self.mode(var) == Mode::InPlace && self.program[var].role != Role::Future;
        let autorefs = self
            .program
            .vars()
            .any(is_dereferenced)
            .then(|| quote!(dangerous_implicit_autorefs,));
        let (returns, types, start, table) = (
            self.returns_of(Body::Machine),
            self.types(),
            self.label_path(0),
            self.table(),
        );
        let lifted = self.proofs.needs_lifted.then(|| self.lifted_check());
        quote! {
            #[allow(warnings, #autorefs clippy::all, clippy::pedantic)]
            unsafe {
                #lifted
                let #call = #returns.call::<#types, _>(#start);
                #(#arguments)*
                #how
                let #call = #call.#method(move |#label, #frame, #wait, #continuation| loop { *#label = #choice });
                #what
                #call.table(#table)
            }
        }
    }
}
