//! The borrows by which rustc checks what inspection shows: see `plan::sight`.
//!
//! A claim that holds only for some types stands behind a call that returns `()` for those and an
//! `Infallible` for the others: `if false { name_is_plain.pass(); _ = &name; }`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;

use super::{Emitter, Lifted};
use crate::ir::{Role, Var};
use crate::plan::{Sight, Unless};
use crate::syntax::{self, doc};

impl Emitter<'_> {
    /// The variables that the check borrows at the label.
    pub(super) fn claimed(&self, label: usize) -> impl Iterator<Item = (Var, &Sight)> {
        let sights = self.crossings[label].kept.iter().zip(&self.sights[label]);
        sights
            .filter(|(_, sight)| sight.is_claimed)
            .map(|(kept, sight)| (kept.var, sight))
    }

    /// The variable that opens the way to a claim, and the expression that gives it.
    fn gate(self, unless: Unless) -> Option<(Ident, TokenStream)> {
        let (var, kind) = match unless {
            Unless::Never => return None,
            Unless::Plain(var) => (var, "plain"),
            Unless::Shared(var) => (var, "shared"),
        };
        let (slot, method) = (self.slot(var), format_ident!("if_{kind}"));
        let name = self.word(&format!("{}_is_{kind}", self.naming.field(var).unraw()));
        Some((name, quote!(#slot.#method())))
    }

    /// What the check wants to know of the types that the arms have settled.
    pub(super) fn asked(self) -> TokenStream {
        let ([call, frame], wait) = (self.words(["call", "frame"]), self.wait());
        let awaits = self.arms.iter().filter_map(|arm| arm.from.as_ref());
        let units = Vec::from_iter(
            awaits
                .filter(|from| from.is_unit)
                .map(|from| self.slot(from.slot)),
        );
        let units = (!units.is_empty()).then(|| {
            let (note, silence) = (
                doc("These awaits stand where `()` is expected."),
                self.silence(),
            );
            quote!(#note #silence #call.ask(|_, #wait| unsafe { #(let () = #units.output();)* });)
        });
        let sights = (0..self.labels.len()).flat_map(|label| self.claimed(label));
        let conditions = BTreeSet::from_iter(
            sights
                .flat_map(|(_, sight)| &sight.doubts)
                .map(|(_, unless)| *unless),
        );
        let (names, values): (Vec<_>, Vec<_>) = conditions
            .into_iter()
            .filter_map(|unless| self.gate(unless))
            .unzip();
        let gates = (!names.is_empty()).then(|| {
            let note = doc("Inspection shows some values only for some types. Their claims below follow suit.");
            quote!(#note #[allow(non_snake_case)] let (#(#names,)*) = #call.ask(|#frame, _| (#(#values,)*));)
        });
        quote!(#units #gates)
    }
}

impl Lifted<'_> {
    /// The claims at the label that waits for this future or this macro.
    pub(super) fn claims_of(&mut self, slot: Var) -> TokenStream {
        let label = self.label_of.get(&slot).copied();
        label.map(|label| self.claims(label)).unwrap_or_default()
    }

    pub(super) fn claims(&mut self, label: usize) -> TokenStream {
        let emitter = self.emitter;
        let each = emitter.claimed(label).map(|(var, sight)| {
            let variable = &emitter.program[var];
            // The source has no name for it, or its claim would keep rustc from calling it unused.
            let is_unused = !variable.ident.to_string().starts_with('_')
                && variable.ident != "self"
                && !self.used.contains_key(&var);
            self.differs |= variable.role != Role::Iterator
                && (!variable.is_named() || is_unused || emitter.is_shadowed(var, label));
            self.claimed.insert(var);
            // If the user reads a value after moving it, the error belongs at that read.
            let last_use = self
                .used
                .get(&var)
                .map_or(variable.ident.span(), |&it| emitter.program.span_of(it));
            let name = self.name(var, variable.ident.span().located_at(last_use));
            let claim = syntax::located(quote!(&), last_use);
            let gates = sight
                .doubts
                .iter()
                .filter_map(|&(_, unless)| emitter.gate(unless));
            let calls = emitter
                .last_calls_on(var)
                .filter(|_| sight.follows_last_call)
                .map(|call| &call.name);
            let gates = TokenStream::from_iter(
                gates
                    .map(|(name, _)| quote!(#name.pass();))
                    .chain(calls.map(|name| quote!(#name.by_reference();))),
            );
            (gates, quote!(#claim #name))
        });
        let (certain, gated): (Vec<_>, Vec<_>) = each.partition(|(gates, _)| gates.is_empty());
        let certain = match Vec::from_iter(certain.into_iter().map(|(_, borrow)| borrow)).as_slice()
        {
            [] => quote!(),
            [only] => quote!(_ = #only;),
            borrows => quote!(_ = (#(#borrows),*);),
        };
        let gated = gated
            .into_iter()
            .map(|(gates, borrow)| quote!(if false { #gates _ = #borrow; }));
        quote!(#certain #(#gated)*)
    }
}
