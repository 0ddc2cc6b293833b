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
use crate::plan::Returning;
use crate::syntax;

impl Emitter<'_> {
    /// `let call = returns.call::<Frame<_>, Wait<_>, _, _>(Label::Start);`
    pub(super) fn start(self) -> TokenStream {
        let ([call, unit_call], returns) = (
            self.words(["call", "unit_call"]),
            self.returns_of(Body::Machine),
        );
        let function = if self.proofs.returns_nothing {
            quote!(#unit_call)
        } else {
            quote!(#returns.call)
        };
        let (types, start) = (self.types(), self.label_path(0));
        quote!(let #call = #function::<#types, _, _>(#start);)
    }

    /// The statements that give that call its arguments, its arms and its table.
    pub(super) fn machine(self) -> TokenStream {
        let ([call, label, frame, continuation], wait) = (
            self.words(["call", "label", "frame", "continuation"]),
            self.wait(),
        );
        let arms = (0..self.labels.len()).map(|label| self.arm(label));
        let arguments = self.0.crossings[0].kept.iter().map(|kept| {
            let (argument, slot) = (&self.0.program[kept.var].ident, self.slot(kept.var));
            let is_marked_unused = argument.to_string().starts_with('_');
            let allow = is_marked_unused.then(|| quote!(#[allow(clippy::used_underscore_binding)]));
            quote!(#allow let #call = #call.argument(#argument, |#frame| &#slot);)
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
        let (silence, table) = (self.silence(), self.table());
        let arms = quote! {
            #how
            #silence
            #call.#method(move |#label, #frame, #wait, #continuation| unsafe { loop { *#label = match *#label { #(#arms)* } } });
        };
        let arms = super::traced::arms(self.0, arms);
        quote! {
            #(#arguments)*
            #arms
            #what
            #call.table(#table);
        }
    }
}
