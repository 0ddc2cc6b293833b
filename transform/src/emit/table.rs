//! The table by which a machine describes itself to inspection.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::Emitter;
use crate::plan::Crossing;
use crate::plan::Reason;
use crate::syntax::line;

/// Labels in a row that a variable crosses for the same reason.
struct Run {
    reason: &'static str,
    first: usize,
    last: usize,
}

impl Emitter<'_> {
    pub(super) fn table(&self) -> TokenStream {
        let [label, frame, table] = ["label", "frame", "table"].map(|name| self.shared(name));
        let function = &self.plan.function.item.sig.ident;
        let name = function.unraw().to_string();
        let labels = self.plan.labels.iter().map(|label| {
            let (name, line) = (&label.name, Literal::usize_unsuffixed(line(label.span)));
            quote!((#name, #line))
        });
        let runs = self.runs();
        let variables = self
            .promoted()
            .into_iter()
            .rev()
            .filter(|var| !runs[var.0].is_empty())
            .map(|var| {
                let (name, slot) = (self.naming.shown(self.program, var), self.slot(var));
                let runs = runs[var.0].iter().map(|run| {
                    let (reason, [first, last]) = (
                        self.import(run.reason),
                        [run.first, run.last].map(Literal::usize_unsuffixed),
                    );
                    quote!(#reason(#first..=#last))
                });
                quote!(#table.variable(#name, #slot.show(), &[#(#runs),*]);)
            });
        quote! {
            |#label, #frame, #table| {
                #table.function(#name, ::core::file!(), #label as usize, &[#(#labels),*]);
                #(#variables)*
            }
        }
    }

    fn runs(&self) -> Vec<Vec<Run>> {
        let mut runs: Vec<Vec<Run>> = self.program.vars().map(|_| Vec::new()).collect();
        for (label, crossings) in self.plan.analysis.crossings.iter().enumerate() {
            for &Crossing {
                var,
                reason,
                readable,
            } in &crossings.kept
            {
                let reason = match (reason, readable) {
                    (Reason::Live, true) => "Live",
                    (Reason::Live, false) => "LiveInUse",
                    (Reason::Borrowed, true) => "Shared",
                    (Reason::Borrowed, false) => "Borrowed",
                    (Reason::Destructor, _) => "Destructor",
                };
                match runs[var.0].last_mut() {
                    Some(run) if run.last + 1 == label && run.reason == reason => run.last = label,
                    _ => runs[var.0].push(Run {
                        reason,
                        first: label,
                        last: label,
                    }),
                }
            }
        }
        runs
    }
}
