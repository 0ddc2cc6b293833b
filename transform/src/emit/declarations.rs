//! The `Label` enum and the `Frame` struct, with the doc comments that explain them.

use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::Emitter;
use crate::guess::shape::{self, CONTAINERS};
use crate::ir::tree::Kind;
use crate::ir::{Role, Var};
use crate::plan::Mode;
use crate::plan::Reason;
use crate::syntax::{doc, line};

/// The labels that a variable crosses, and the strongest of its reasons.
struct Crossed {
    first: usize,
    last: usize,
    count: usize,
    reason: Reason,
}

impl Emitter<'_> {
    pub(super) fn declarations(&self) -> TokenStream {
        let (function, label, frame) = (
            &self.plan.function.item.sig.ident,
            self.shared("Label"),
            self.shared("Frame"),
        );
        let label_doc = doc(&format!("Where `{function}` goes on when it is resumed."));
        let frame_doc = doc(&format!("What `{function}` keeps while it is suspended."));
        let variants = self.plan.labels.iter().map(|label| {
            let (name, line, text) = (
                Ident::new(&label.name, Span::call_site()),
                line(label.span),
                &label.text,
            );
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
        let (parameters, fields) = self.fields();
        let parameters = (!parameters.is_empty()).then(|| quote!(<#(#parameters),*>));
        quote! {
            #label_doc
            enum #label { #(#variants,)* }
            #frame_doc
            struct #frame #parameters { #(#fields,)* }
        }
    }

    /// The promoted variables in the order in which Rust drops them.
    pub(super) fn promoted(&self) -> Vec<Var> {
        let mut vars: Vec<Var> = self
            .program
            .vars()
            .filter(|&var| self.mode(var) != Mode::Local)
            .collect();
        vars.sort_by_key(|&var| std::cmp::Reverse(self.program[var].age()));
        vars
    }

    fn fields(&self) -> (Vec<Ident>, Vec<TokenStream>) {
        let (slot, parts, crossed, heirs) = (
            self.import("Slot"),
            self.import("Parts"),
            self.crossed(),
            self.heirs(),
        );
        let mut taken: HashSet<String> = CONTAINERS
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .collect();
        taken.extend([slot.to_string(), parts.to_string(), "Self".to_owned()]);
        let mut parameters = Vec::new();
        let field = |var: Var| {
            let name = self.naming.field(var);
            let ty = match &self.program[var].written_type {
                Some(written) if shape::is_printable(written) => quote!(#written),
                _ => {
                    let mut parameter = name.to_string().to_upper_camel_case();
                    while !parameter.starts_with(char::is_uppercase)
                        || !taken.insert(parameter.clone())
                    {
                        parameter.insert(0, 'T');
                    }
                    parameters.push(Ident::new(&parameter, Span::call_site()));
                    let parameter = parameters.last();
                    quote!(#parameter)
                }
            };
            let has_parts =
                self.plan.analysis.actions.counts.contains_key(&var) || heirs.contains(&var);
            let remains = has_parts.then(|| quote!(, #parts<#ty>));
            let note = self.why_kept(var, crossed.get(&var)).as_deref().map(doc);
            quote!(#note #name: #slot<#ty #remains>)
        };
        let fields = self.promoted().into_iter().map(field).collect();
        (parameters, fields)
    }

    fn crossed(&self) -> HashMap<Var, Crossed> {
        let mut crossed: Vec<Option<Crossed>> = self.program.vars().map(|_| None).collect();
        for (label, crossings) in self.plan.analysis.crossings.iter().enumerate().skip(1) {
            for kept in &crossings.kept {
                let known = crossed[kept.var.0].get_or_insert(Crossed {
                    first: label,
                    last: label,
                    count: 0,
                    reason: kept.reason,
                });
                (known.last, known.count) = (label, known.count + 1);
                if kept.reason == Reason::Borrowed || known.reason == Reason::Destructor {
                    known.reason = kept.reason;
                }
            }
        }
        self.program
            .vars()
            .zip(crossed)
            .filter_map(|(var, crossed)| Some((var, crossed?)))
            .collect()
    }

    fn why_kept(&self, var: Var, crossed: Option<&Crossed>) -> Option<String> {
        let (variable, graph) = (&self.program[var], &self.plan.graph);
        let at = |mention: Option<&crate::ir::Use>| {
            line(mention.map_or(variable.ident.span(), |&found| self.program.span_of(found)))
        };
        let Some(&Crossed {
            first,
            last,
            count,
            reason,
        }) = crossed
        else {
            return match variable.role {
                Role::Future | Role::Macro => None,
                _ if self.plan.analysis.crossings[0].keeps(var) => {
                    Some("An argument, kept until `Start`.".to_owned())
                }
                _ => Some(format!(
                    "Crosses no label, but needs a fixed place at line {}.",
                    at(graph.borrowed_at.get(&var))
                )),
            };
        };
        let (first, last) = (&self.plan.labels[first].name, &self.plan.labels[last].name);
        let labels = match count {
            1 => format!("`{first}`"),
            2 => format!("`{first}` and `{last}`"),
            _ => format!("{count} labels from `{first}` to `{last}`"),
        };
        let manner = if self.mode(var) == Mode::InPlace {
            " in place"
        } else {
            ""
        };
        let cause = match reason {
            Reason::Borrowed => format!("borrowed at line {}", at(graph.borrowed_at.get(&var))),
            Reason::Live => format!("read at line {}", at(graph.read_at.get(&var))),
            Reason::Destructor => "kept for its destructor".to_owned(),
        };
        Some(format!("Crosses {labels}{manner}: {cause}."))
    }

    /// The frame as the call makes it.
    pub(super) fn first_frame(&self) -> TokenStream {
        let (frame, slot) = (self.shared("Frame"), self.import("Slot"));
        let fields = self.promoted().into_iter().map(|var| {
            let (field, argument) = (self.naming.field(var), &self.program[var].ident);
            match self.plan.analysis.crossings[0].keeps(var) {
                true => quote!(#field: #slot::new(#argument)),
                false => quote!(#field: #slot::empty()),
            }
        });
        quote!(#frame { #(#fields),* })
    }
}
