//! Statements that compile only if a guess about a name or about the edition is right.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};

use super::Emitter;
use crate::guess::shape::CONTAINERS;
use crate::ir::Shape;
use crate::ir::{Guess, Var};
use crate::plan::Absence;
use crate::plan::{Action, Mode};
use crate::syntax;

impl Emitter<'_> {
    pub(super) fn probes(&self) -> TokenStream {
        [
            self.variants_are_standard(),
            self.containers_are_standard(),
            self.names_are_bindings(),
            self.edition_is_right(),
            self.closures_are_precise(),
        ]
        .into_iter()
        .collect()
    }

    fn variants_are_standard(&self) -> TokenStream {
        let guessed = self.program.guesses.iter().filter_map(|guess| match guess {
            Guess::Standard(name) => Some((name.to_string(), name)),
            _ => None,
        });
        let (mut options, mut results) = (Vec::new(), Vec::new());
        for (text, name) in BTreeMap::from_iter(guessed) {
            let values = if text == "Some" || text == "None" {
                &mut options
            } else {
                &mut results
            };
            let value = if text == "None" {
                quote!(#name)
            } else {
                quote!(#name(()))
            };
            values.push(syntax::located(value, name.span()));
        }
        if options.is_empty() && results.is_empty() {
            return TokenStream::new();
        }
        let standard = self.import("standard");
        quote!(#standard(&[#(#options),*], &[#(#results),*]);)
    }

    /// A dead `Vec` is dropped early, which would show if it were the user's own type of that name.
    fn containers_are_standard(&self) -> TokenStream {
        let mut is_dropped_early = vec![false; self.program.variables.len()];
        for &(var, absence) in self
            .plan
            .analysis
            .crossings
            .iter()
            .flat_map(|crossings| &crossings.left)
        {
            is_dropped_early[var.0] |= absence == Absence::Dead;
        }
        let mut containers = Containers(BTreeMap::new());
        for variable in self
            .program
            .vars()
            .filter(|var| is_dropped_early[var.0])
            .map(|var| &self.program[var])
        {
            match (
                &variable.shape,
                &variable.written_type,
                variable.origin.clone().map(syn::parse2),
            ) {
                (Shape::Owned(_), Some(written), _) => containers.visit_type(written),
                (Shape::Owned(_), None, Some(Ok(syn::Expr::Call(call)))) => {
                    containers.visit_expr(&call.func)
                }
                _ => {}
            }
        }
        let (plain, types) = (self.import("plain"), containers.0.into_values());
        quote!(#(#plain::<#types>();)*)
    }

    /// A constant that was taken for a binding would turn into one under a new name, or in the frame.
    fn names_are_bindings(&self) -> TokenStream {
        let is_in_doubt = |&var: &Var| {
            let variable = &self.program[var];
            let is_renamed = self.naming.local(var).unraw() != variable.ident.unraw();
            variable.refutable && is_renamed
                || syntax::is_capitalised(&variable.ident) && self.mode(var) != Mode::Local
        };
        let in_doubt = self
            .program
            .vars()
            .filter(is_in_doubt)
            .map(|var| &self.program[var].ident);
        let names =
            BTreeMap::from_iter(in_doubt.map(|name| (name.to_string(), name))).into_values();
        quote!(#(#[allow(warnings, clippy::pedantic)] let _ = |#names: ()| #names;)*)
    }

    /// Our closures must capture as in 2021, which they do not once printed into a 2018 crate.
    fn closures_are_precise(&self) -> TokenStream {
        let actions = self.plan.analysis.actions.of_use.values();
        let has_closures = actions
            .into_iter()
            .any(|action| matches!(action, Action::LastCall | Action::Part(_)));
        if !(has_closures && self.program.edition.captures_whole()) {
            return TokenStream::new();
        }
        quote!({
            let mut needs_edition_2021 = (0, 0);
            (|| needs_edition_2021.0 = 1, || needs_edition_2021.1 = 1).0();
        })
    }

    /// The braces are the user's, so their edition says when the temporary is dropped.
    fn edition_is_right(&self) -> TokenStream {
        if !self.program.edition.consulted.get() {
            return TokenStream::new();
        }
        let (edition, local) = (self.import("Edition"), self.shared("local"));
        let in_braces = |tokens| syn::Block {
            brace_token: self.plan.function.body.brace_token,
            stmts: vec![syntax::verbatim(tokens)],
        };
        let probe = match self.program.edition.year {
            2024 => in_braces(quote!(let #local = (); #edition(&#local).is_2024())),
            _ => in_braces(quote!(_ = (); #edition(&()).is_before_2024())),
        };
        quote!(#edition::check(#probe);)
    }
}

/// The containers that a type or a constructor names, each with `()` for its elements.
struct Containers(BTreeMap<String, TokenStream>);

impl Visit<'_> for Containers {
    fn visit_path(&mut self, path: &syn::Path) {
        let first = &path.segments[0].ident;
        if let Some((name, arity)) = CONTAINERS.iter().find(|(name, _)| first == name) {
            let elements = std::iter::repeat_n(quote!(()), *arity);
            let ty = if *arity == 0 {
                first.to_token_stream()
            } else {
                quote!(#first<#(#elements),*>)
            };
            self.0
                .insert((*name).to_owned(), syntax::located(ty, first.span()));
        }
        visit::visit_path(self, path);
    }
}
