//! The table by which a machine describes itself to inspection. `unawait::machine` reads its rows.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::Emitter;
use crate::plan::{Crossing, Hidden, Sight, Unless};
use crate::syntax::line;

/// Labels in a row that a variable crosses in the same way.
struct Run<'a> {
    like: (&'a Crossing, &'a Sight),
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
        let labels =
            self.labels
                .iter()
                .enumerate()
                .map(|(index, label)| match self.is_passed(index) {
                    true => format!("({} {})", label.name, line(label.span)),
                    false => format!("{} {}", label.name, line(label.span)),
                });
        let labels = format!(
            "{}: {}",
            self.function.item.sig.ident.unraw(),
            Vec::from_iter(labels).join(", ")
        );
        let runs = self.runs();
        let variables = self.fields().into_iter().rev().map(|var| {
            let (shown, field, slot) = (
                self.naming.shown(&self.program, var),
                self.naming.field(var).unraw(),
                self.slot(var),
            );
            let name = if field == shown {
                shown
            } else {
                format!("{shown} as {field}")
            };
            let row = |is_taken: bool| match Vec::from_iter(
                runs[var.0].iter().map(|run| self.run(run, is_taken)),
            )
            .join(", ")
            {
                none if none.is_empty() => name.clone(),
                runs => format!("{name}: {runs}"),
            };
            let (lent, taken) = (row(false), row(true));
            let calls = self.last_calls_on(var).map(|call| &call.name);
            let row = match lent == taken || self.last_calls_on(var).next().is_none() {
                true => quote!(#lent),
                false => quote!(if #(#calls.takes())||* { #taken } else { #lent }),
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
        quote!(move |#label, #frame, #rows| { #rows[#label as usize] = #labels; #(#variables)* })
    }

    /// If the variable `is_taken`, one of its last calls consumes it.
    fn run(
        self,
        &Run {
            like: (like, sight),
            first,
            last,
        }: &Run,
        is_taken: bool,
    ) -> String {
        let doubts = sight.doubts.iter().map(|&(hidden, unless)| {
            let hidden = match hidden {
                Hidden::Moved => "moved",
                Hidden::Lent => "lent",
                Hidden::Stale => "stale",
            };
            match unless {
                Unless::Never => format!(" {hidden}"),
                Unless::Plain(var) => {
                    format!(" {hidden}-unless-plain:{}", self.naming.field(var).unraw())
                }
                Unless::Shared(var) => {
                    format!(" {hidden}-unless-shared:{}", self.naming.field(var).unraw())
                }
            }
        });
        let doubts = match is_taken && sight.follows_last_call {
            true => " moved".to_owned(),
            false => String::from_iter(doubts),
        };
        let to = if first == last {
            String::new()
        } else {
            format!("-{last}")
        };
        let awaited = if like.is_awaited { " awaited" } else { "" };
        format!("{} {first}{to}{doubts}{awaited}", like.reason)
    }
}

impl<'a> Emitter<'a> {
    /// The machine never stops at this label, so nothing is shown there, whatever a row says.
    fn is_passed(self, label: usize) -> bool {
        !self.is_traced && label > 0 && !self.labels[label].kind.is_suspension_point()
    }

    fn runs(self) -> Vec<Vec<Run<'a>>> {
        let mut runs: Vec<Vec<Run>> = self.program.vars().map(|_| Vec::new()).collect();
        for (label, crossings) in self.0.crossings.iter().enumerate() {
            for (kept, sight) in crossings.kept.iter().zip(&self.0.sights[label]) {
                let is_alike = |(like, seen): (&Crossing, &Sight)| {
                    (
                        like.reason,
                        like.is_awaited,
                        &seen.doubts,
                        seen.follows_last_call,
                    ) == (
                        kept.reason,
                        kept.is_awaited,
                        &sight.doubts,
                        sight.follows_last_call,
                    )
                };
                match runs[kept.var.0].last_mut() {
                    Some(run)
                        if run.last + 1 == label
                            && run.like.0.reason == kept.reason
                            && (run.first..label).all(|it| self.is_passed(it)) =>
                    {
                        (run.last, run.like) = (label, (kept, sight));
                    }
                    Some(run)
                        if run.last + 1 == label
                            && (is_alike(run.like)
                                || run.like.0.reason == kept.reason && self.is_passed(label)) =>
                    {
                        run.last = label
                    }
                    _ => runs[kept.var.0].push(Run {
                        like: (kept, sight),
                        first: label,
                        last: label,
                    }),
                }
            }
        }
        runs
    }
}
