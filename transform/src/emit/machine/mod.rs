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
use crate::plan::{LastCall, Returning};
use crate::syntax;
use rewrite::Rewriter;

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

    /// The statements that give that call the types of its arguments, and its arms.
    pub(super) fn machine(self) -> TokenStream {
        let ([call, label, frame, continuation, last_call], wait) = (
            self.words(["call", "label", "frame", "continuation", "LastCall"]),
            self.wait(),
        );
        let arms = (0..self.labels.len()).map(|label| self.arm(label));
        let arguments = self.0.crossings[0]
            .kept
            .iter()
            .enumerate()
            .map(|(index, kept)| {
                let note = (index == 0).then(|| {
                    syntax::doc(
                        "Says which slot each argument goes to. The last line moves them there.",
                    )
                });
                let (argument, slot) = (&self.0.program[kept.var].ident, self.slot(kept.var));
                let is_marked_unused = argument.to_string().starts_with('_');
                let allow =
                    is_marked_unused.then(|| quote!(#[allow(clippy::used_underscore_binding)]));
                quote!(#note #allow let #call = #call.argument(&#argument, |#frame| &#slot);)
            });
        let (method, nesting) = match self.returning {
            Returning::Plain | Returning::Infallible => (quote!(arms), None),
            Returning::Inside { variant, .. } => {
                let note = format!(
                    "`Done` and `Suspended` stand inside `{variant}` here, so that `?` can return the other variant."
                );
                (quote!(try_arms), Some(syntax::doc(&note)))
            }
        };
        let how = [
 "Each `Future::poll` of this call runs the closure. An arm runs from its label, and gives the next.",
 "`resume` polls the awaited future, pinned in the frame, with the waker that `continuation` has.",
 "`Suspended` is `Poll::Pending`, and `Done` is `Poll::Ready`.",
].map(syntax::doc);
        let questions = self
            .last_calls
            .values()
            .map(|LastCall { name, .. }| quote!(let #name = #last_call::UNKNOWN;));
        let asked = (!self.last_calls.is_empty()).then(|| TokenStream::from_iter([
"Does the last call on a variable take `self` or borrow it? The arms have both ways. rustc infers",
"the answer as the type of each of these, so their `if` is constant, and it checks only that branch.",
].map(syntax::doc)));
        let silence = self.silence();
        let arms = quote! {
         #(#how)* #nesting
         #silence
         #call.#method(move |#label, #frame, #wait, #continuation| unsafe { loop { *#label = match *#label { #(#arms)* } } });
        };
        let arms = super::traced::arms(self.0, arms);
        quote!(#(#arguments)* #asked #(#questions)* #arms)
    }

    /// What stands after the arms and can run: the table, and the replays.
    pub(super) fn appendix(self) -> TokenStream {
        let notes = [
  "The machine ends here, and so can a first reading. The rest is for inspection and for rustc.",
  "",
  "The table: each label with its line, and why each variable crosses which of them, counted from 0.",
 ].map(syntax::doc);
        let (call, table, replays) = (
            self.word("call"),
            self.table(),
            Rewriter::new(self, 0).replays(),
        );
        quote!(#(#notes)* #call.table(#table); #replays)
    }

    /// `call.start(..)`, which puts the frame on the heap.
    pub(super) fn started(self) -> TokenStream {
        let names = self.crossings[0]
            .kept
            .iter()
            .map(|kept| &self.0.program[kept.var].ident);
        let (call, values) = (
            self.word("call"),
            names
                .clone()
                .fold(quote!(()), |earlier, name| quote!((#earlier, #name))),
        );
        let is_marked_unused = names.clone().any(|name| name.to_string().starts_with('_'));
        let allow = is_marked_unused.then(|| quote!(#[allow(clippy::used_underscore_binding)]));
        quote!(unsafe { #allow #call.start(#values) })
    }
}
