//! The machine's types, with the doc comments that explain them.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::Emitter;
use crate::guess::shape;
use crate::ir::tree::Kind;
use crate::ir::{Role, Var};
use crate::plan::{Bound, Crossing, Mode};
use crate::syntax::{doc, line};

/// `A` to `Z`, then `A1` and so on.
pub fn parameter(index: usize) -> Ident {
    let letter = ('A'..='Z').cycle().nth(index % 26).unwrap_or('A');
    match index / 26 {
        0 => Ident::new(&letter.to_string(), Span::call_site()),
        round => format_ident!("{letter}{round}"),
    }
}

/// `<A, B>` for a declaration, or nothing.
fn parameters(count: usize) -> Option<TokenStream> {
    let names = (0..count).map(parameter);
    (count > 0).then(|| quote!(<#(#names),*>))
}

impl Emitter<'_> {
    pub(super) fn declarations(self) -> TokenStream {
        [
            self.label_enum(),
            self.frame_struct(),
            self.wait_union(),
            self.select_enums(),
            self.bound_enums(),
        ]
        .into_iter()
        .collect()
    }

    /// The variables of the frame, in the order in which Rust drops them.
    pub(super) fn fields(self) -> Vec<Var> {
        let mut vars = self.promoted();
        vars.retain(|&var| self.program[var].role != Role::Future);
        vars
    }

    pub(super) fn futures(&self) -> impl Iterator<Item = Var> {
        let slots = self
            .arms
            .iter()
            .filter_map(|arm| Some(arm.from.as_ref()?.slot));
        slots.filter(|&var| self.program[var].role == Role::Future)
    }

    /// The type that the frame can name for a variable, if there is one.
    pub(super) fn written(self, var: Var) -> Option<TokenStream> {
        let written = self.0.program[var].written_type.as_ref();
        written
            .filter(|ty| shape::is_printable(ty))
            .map(|ty| quote!(#ty))
    }

    /// `Frame<_, _>, Wait<_>`
    pub(super) fn types(self) -> TokenStream {
        let inferred = |name: &str, count: usize| {
            let (name, blanks) = (self.word(name), std::iter::repeat_n(quote!(_), count));
            if count == 0 {
                quote!(#name)
            } else {
                quote!(#name<#(#blanks),*>)
            }
        };
        let frame = inferred(
            "Frame",
            self.fields()
                .into_iter()
                .filter(|&var| self.written(var).is_none())
                .count()
                + self.actions.counts.len(),
        );
        match self.futures().count() {
            0 => quote!(#frame, ()),
            1 => [quote!(#frame,), inferred("Awaited", 1)]
                .into_iter()
                .collect(),
            count => [quote!(#frame,), inferred("Wait", count)]
                .into_iter()
                .collect(),
        }
    }

    fn label_enum(self) -> TokenStream {
        let variants = self.labels.iter().enumerate().map(|(index, label)| {
            let (name, line, text) = (self.variant(index), line(label.span), &label.text);
            let note = match label.kind {
                Kind::Start => None,
                Kind::Await => Some(format!("Line {line}: `{text}`")),
                Kind::Opaque(_) => Some(format!("Line {line}: `{text}`, run as one opaque step")),
                Kind::Loop => Some(format!("Line {line}: the head of the `{text}`")),
                Kind::Join => Some(format!("Line {line}: after the `{text}`")),
            };
            let note = note.as_deref().map(doc);
            quote!(#note #name)
        });
        let (label, note) = (
            self.word("Label"),
            doc(&format!(
                "Where `{}` goes on when it is resumed.",
                self.function.item.sig.ident
            )),
        );
        quote!(#note enum #label { #(#variants,)* })
    }

    fn frame_struct(self) -> TokenStream {
        let ([frame, slot, parts, replay], notes) = (
            self.words(["Frame", "Slot", "Parts", "Replay"]),
            self.notes(),
        );
        let mut generics = Vec::new();
        let mut generic = |bound: TokenStream| {
            let name = parameter(generics.len());
            generics.push(quote!(#name #bound));
            quote!(#name)
        };
        let field = |var: Var| {
            let ty = self.written(var).unwrap_or_else(|| generic(quote!()));
            let remains = match self.actions.counts.contains_key(&var) {
                true => [
                    quote!(, #parts<),
                    generic(quote!(: #replay<#ty>)),
                    quote!(>),
                ]
                .into_iter()
                .collect(),
                false if self.leftovers.contains(&var) => quote!(, #parts),
                false => quote!(),
            };
            let (name, note) = (self.naming.field(var), doc(&notes[&var]));
            quote!(#note #name: #slot<#ty #remains>)
        };
        let fields: Vec<TokenStream> = self.fields().into_iter().map(field).collect();
        let inferred = if !generics.is_empty() {
            " rustc infers each type."
        } else {
            ""
        };
        let (parameters, note) = (
            (!generics.is_empty()).then(|| quote!(<#(#generics),*>)),
            doc(&format!(
                "What `{}` keeps while it is suspended.{inferred}",
                self.function.item.sig.ident
            )),
        );
        quote!(#note struct #frame #parameters { #(#fields,)* })
    }

    fn wait_union(self) -> TokenStream {
        let ([wait, awaited], futures) = (
            self.words(["Wait", "Awaited"]),
            Vec::from_iter(self.futures()),
        );
        let (names, types) = (
            futures.iter().map(|&var| self.naming.field(var)),
            (0..).map(parameter),
        );
        let note =
            doc("The future that it waits for. There is one at a time, so they share their bytes.");
        parameters(futures.len()).filter(|_| futures.len() > 1).map_or_else(TokenStream::new, |parameters| quote!(#note #[repr(C)] union #wait #parameters { #(#names: #awaited<#types>,)* }))
    }

    fn select_enums(self) -> TokenStream {
        let each = self.0.program.choices.iter().map(|choice| {
            let mut types = (0..).map(parameter);
            let variants = choice.variants.iter().map(|(name, has_output)| {
                let output = has_output.then(|| types.next()).flatten().into_iter();
                quote!(#name #((#output))*)
            });
            let parameters = parameters(
                choice
                    .variants
                    .iter()
                    .filter(|(_, has_output)| *has_output)
                    .count(),
            );
            let (name, note) = (
                &choice.name,
                doc(&format!(
                    "Which branch of the `select!` at line {} has won.",
                    line(choice.span)
                )),
            );
            quote!(#note enum #name #parameters { #(#variants,)* })
        });
        each.collect()
    }

    fn bound_enums(self) -> TokenStream {
        let mut enums = Vec::from_iter(&self.0.bound);
        enums.sort_by_key(|(mention, _)| mention.id);
        let each = enums
            .into_iter()
            .map(|(&mention, Bound { name, variants })| {
                let mut types = (0..).map(parameter);
                let parameters = parameters(variants.iter().map(|(_, count)| count).sum());
                let variants = variants.iter().map(|(variant, count)| {
                    match Vec::from_iter(types.by_ref().take(*count)) {
                        none if none.is_empty() => quote!(#variant),
                        types => quote!(#variant(#(#types),*)),
                    }
                });
                let note = doc(&format!(
                    "Which pattern has matched at line {}, with what it takes out of the frame.",
                    line(self.program.span_of(mention))
                ));
                quote!(#note enum #name #parameters { #(#variants,)* })
            });
        each.collect()
    }

    /// For each field, the labels that it crosses, and why it crosses the first of them.
    fn notes(self) -> HashMap<Var, String> {
        let mut crossed: HashMap<Var, (Vec<usize>, String)> = HashMap::new();
        for (label, crossings) in self.crossings.iter().enumerate().skip(1) {
            let is_point = |label: usize| self.labels[label].kind.is_suspension_point();
            let is_first = |kept: &&Crossing| {
                crossed.get(&kept.var).is_none_or(|(labels, _)| {
                    is_point(label) && !labels.iter().any(|&at| is_point(at))
                })
            };
            let new: Vec<&Crossing> = crossings.kept.iter().filter(is_first).collect();
            for (kept, why) in new.iter().zip(self.whys(label, &new)) {
                crossed.entry(kept.var).or_default().1 = self.sentence(why);
            }
            crossings
                .kept
                .iter()
                .for_each(|kept| crossed.entry(kept.var).or_default().0.push(label));
        }
        let note = |var: Var| {
            let name = |label: &usize| &self.0.labels[*label].name;
            let Some((labels, why)) = crossed.get(&var) else {
                return match self.program[var].role {
                    Role::Macro => "The macro, while it runs.",
                    _ if self.crossings[0].keeps(var) => "An argument, kept until `Start`.",
                    _ => "Crosses no label, but needs a fixed address.",
                }
                .to_owned();
            };
            let labels = match labels.as_slice() {
                [first, last] => format!("`{}` and `{}`", name(first), name(last)),
                [first, .., last] => format!(
                    "{} labels from `{}` to `{}`",
                    labels.len(),
                    name(first),
                    name(last)
                ),
                only => only
                    .iter()
                    .map(|label| format!("`{}`", name(label)))
                    .collect(),
            };
            let manner = if self.mode(var) == Mode::InPlace {
                " in place"
            } else {
                ""
            };
            format!("Crosses {labels}{manner}: {why}.")
        };
        self.fields()
            .into_iter()
            .map(|var| (var, note(var)))
            .collect()
    }
}
