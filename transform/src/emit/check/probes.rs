//! Statements that compile only if a guess about a name or about the edition is right.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::plan::Probe;
use crate::syntax::{self, located};

impl Emitter<'_> {
    /// Those that see the body's items.
    pub(super) fn probes(self) -> TokenStream {
        let inner = self
            .proofs
            .probes
            .iter()
            .filter(|probe| !matches!(probe, Probe::Hides(_)));
        inner.map(|probe| self.probe(probe)).collect()
    }

    pub(in crate::emit) fn outer_probes(self) -> TokenStream {
        let outer = self
            .proofs
            .probes
            .iter()
            .filter(|probe| matches!(probe, Probe::Hides(_)));
        outer.map(|probe| self.probe(probe)).collect()
    }

    fn probe(self, probe: &Probe) -> TokenStream {
        let (note, statement) = (syntax::doc(purpose(probe)), self.statement_of(probe));
        quote!(#note #statement)
    }

    fn statement_of(self, probe: &Probe) -> TokenStream {
        let [plain, plain_value, local, edition] =
            self.words(["plain", "plain_value", "local", "Edition"]);
        match probe {
            Probe::Variants(names) => {
                let each = names.iter().map(|name| {
                    let value = located(
                        if name == "None" {
                            quote!(#name)
                        } else {
                            quote!(#name(()))
                        },
                        name.span(),
                    );
                    match name == "Some" || name == "None" {
                        true => quote!(let _: ::core::option::Option<()> = #value;),
                        false => quote!(let _: ::core::result::Result<(), ()> = #value;),
                    }
                });
                each.collect()
            }
            Probe::Container(name, arity) => {
                let elements = std::iter::repeat_n(quote!(()), *arity);
                let ty = located(
                    if *arity == 0 {
                        quote!(#name)
                    } else {
                        quote!(#name<#(#elements),*>)
                    },
                    name.span(),
                );
                quote!(#plain::<#ty>();)
            }
            Probe::Makes(path) if path.is_ident("vec") => quote!(#plain_value(&#path![()]);),
            Probe::Makes(path) => quote!(#plain_value(&#path!("{}", 0));),
            Probe::Binds(name) => {
                quote!(#[allow(warnings, clippy::pedantic)] let _ = |#name: ()| #name;)
            }
            Probe::Finds(name, span) => {
                let mut mention = name.clone();
                mention.set_span(*span);
                quote!(#[allow(warnings, clippy::pedantic)] let _ = |#name: [(); 0]| -> [(); 0] { #mention };)
            }
            Probe::Pins {
                name,
                is_statement: false,
            } => quote!(let _: ::core::pin::Pin<&mut ()> = #name!(());),
            Probe::Pins {
                name,
                is_statement: true,
            } => {
                quote!({ let #local = (); #name!(#local); let _: ::core::pin::Pin<&mut ()> = #local; })
            }
            // An import is ambiguous if both a glob and an outer scope have its name.
            Probe::Hides(name) => {
                let inner = self.word("moved_to_the_top");
                quote!(#[allow(warnings, clippy::all, clippy::pedantic)] { mod #inner { pub fn #name() {} pub mod #name {} } use #inner::*; use #name as _; })
            }
            Probe::Extends => {
                quote!({ let #local = ::core::option::Option::Some(&#edition(&())); #edition::check(#local); })
            }
            Probe::Edition => self.edition_is_right(),
            Probe::PreciseClosures(span) => {
                quote::quote_spanned!(*span=> #[allow(warnings, clippy::all, clippy::pedantic)] {
                    let mut needs_edition_2021 = (0, 0);
                    (|| needs_edition_2021.0 = 1, || needs_edition_2021.1 = 1).0();
                })
            }
        }
    }

    /// The braces are the user's, so their edition says when the temporary is dropped.
    fn edition_is_right(self) -> TokenStream {
        let [edition, local] = self.words(["Edition", "local"]);
        let tail = match self.program.edition.has_long_temporaries() {
            false => quote!(let #local = (); #edition(&#local).is_2024()),
            true => quote!(_ = (); #edition(&()).is_before_2024()),
        };
        let probe = syn::Block {
            brace_token: self.function.body.brace_token,
            stmts: vec![syntax::verbatim(tail)],
        };
        quote!(#edition::check(#probe);)
    }
}

/// What the probe makes sure of, for a reader of the expansion.
fn purpose(probe: &Probe) -> &'static str {
    match probe {
        Probe::Variants(_) => {
            "These names are std's variants, so their patterns leave nothing to drop."
        }
        Probe::Container(..) | Probe::Makes(_) => {
            "This is std's container, so nobody can see it being dropped early."
        }
        Probe::Binds(_) => "This name binds a variable, and is no constant.",
        Probe::Finds(..) => "This name, which a macro wrote, finds that variable.",
        Probe::Pins { .. } => "This macro pins.",
        Probe::Hides(_) => "An item that has moved to the top of the function hides no other.",
        Probe::Edition => "The body drops its temporaries as the assumed edition does.",
        Probe::Extends => {
            "A `let` keeps the temporaries in a constructor, as it does from Rust 1.89 on."
        }
        Probe::PreciseClosures(_) => {
            "A closure captures single fields, as it does from edition 2021 on."
        }
    }
}
