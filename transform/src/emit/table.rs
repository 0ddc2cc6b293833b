//! The table by which a machine describes itself to inspection. `unawait::machine` reads its rows.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::Emitter;
use crate::plan::{Crossing, Doubt};
use crate::syntax::line;

/// Labels in a row that a variable crosses in the same way.
struct Run<'a> {
    like: &'a Crossing,
    first: usize,
    last: usize,
}

impl Emitter<'_> {
    pub(super) fn table(self) -> TokenStream {
        let [label, frame] = self.words(["label", "frame"]);
        // None of the user's code stands in the table, so only an item could be in the way.
        let rows = match self.program.names.is_free("rows") {
            true => self.word("rows"),
            false => quote::format_ident!("rows"),
        };
        let labels = self
            .labels
            .iter()
            .map(|label| format!("{} {}", label.name, line(label.span)));
        let labels = format!(
            "{}: {}",
            self.function.item.sig.ident.unraw(),
            Vec::from_iter(labels).join(", ")
        );
        let runs = self.runs();
        let variables = self.fields().into_iter().rev().map(|var| {
            let (name, slot) = (self.naming.shown(&self.program, var), self.slot(var));
            let row = match Vec::from_iter(runs[var.0].iter().map(|run| self.run(run))).join(", ") {
                none if none.is_empty() => name,
                runs => format!("{name}: {runs}"),
            };
            let check = self
                .proofs
                .without_drop
                .contains(&var)
                .then(|| quote!(.no_drop()));
            quote!(#rows[#slot #check.listed()] = #row;)
        });
        let frame = if self.fields().is_empty() {
            quote!(_)
        } else {
            quote!(#frame)
        };
        quote!(|#label, #frame, #rows| { #rows[#label as usize] = #labels; #(#variables)* })
    }

    fn run(self, &Run { like, first, last }: &Run) -> String {
        let doubts = like.doubts.iter().map(|doubt| match doubt {
            Doubt::Lent => " lent".to_owned(),
            Doubt::LentTo(holder) => format!(" lent:{}", self.naming.shown(&self.program, *holder)),
            Doubt::PartLentTo(holder) => {
                format!(" part:{}", self.naming.shown(&self.program, *holder))
            }
            Doubt::Moved => " moved".to_owned(),
            Doubt::Reborrowed => " reborrowed".to_owned(),
            Doubt::Stale => " stale".to_owned(),
            Doubt::Behind(owner) => format!(" behind:{}", self.naming.shown(&self.program, *owner)),
        });
        let (star, doubts) = (
            if like.in_snapshot { "" } else { "*" },
            String::from_iter(doubts),
        );
        let to = if first == last {
            String::new()
        } else {
            format!("-{last}")
        };
        let awaited = if like.is_awaited { " awaited" } else { "" };
        format!("{}{star} {first}{to}{doubts}{awaited}", like.reason)
    }
}

impl<'a> Emitter<'a> {
    fn runs(self) -> Vec<Vec<Run<'a>>> {
        let mut runs: Vec<Vec<Run>> = self.program.vars().map(|_| Vec::new()).collect();
        for (label, crossings) in self.0.crossings.iter().enumerate() {
            for kept in &crossings.kept {
                let is_alike = |like: &Crossing| {
                    (like.reason, like.in_snapshot, like.is_awaited, &like.doubts)
                        == (kept.reason, kept.in_snapshot, kept.is_awaited, &kept.doubts)
                };
                match runs[kept.var.0].last_mut() {
                    Some(run) if run.last + 1 == label && is_alike(run.like) => run.last = label,
                    _ => runs[kept.var.0].push(Run {
                        like: kept,
                        first: label,
                        last: label,
                    }),
                }
            }
        }
        runs
    }
}
