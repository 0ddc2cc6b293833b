//! The `use` at the top of the function, with just the names that its code has.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::Ident;

use super::Emitter;

/// The items of `unawait::machine` that a machine names.
const ITEMS: &str = "Aligned Awaited Break Continue Coroutine Detached Done Edition Ended Left Parts Returns See \
Slot Suspended Try any bound closure_in consumed copied drop first forget forget_part leaking left_side like \
moved never nothing pause pinned plain plain_value requoted rest returned second settled standard unborrowed \
unchanged unit unordered verified Never";

/// Its traits, each with a method that it has.
const TRAITS: [(&str, &str); 7] = [
    ("Await", "resume"),
    ("Borrows", "kept"),
    ("Captures", "captured"),
    ("Captures", "captured_mut"),
    ("Overloaded", "order"),
    ("SeePart", "seen"),
    ("Unboxed", "boxed"),
];

#[derive(Default)]
struct Found {
    names: HashSet<String>,
    methods: HashSet<String>,
}

impl Found {
    fn read(&mut self, tokens: TokenStream) {
        let mut dots = 0;
        for token in tokens {
            let is_member = dots == 1;
            dots = if matches!(&token, TokenTree::Punct(dot) if dot.as_char() == '.') {
                dots + 1
            } else {
                0
            };
            match token {
                TokenTree::Ident(name) if is_member => _ = self.methods.insert(name.to_string()),
                TokenTree::Ident(name) => _ = self.names.insert(name.to_string()),
                TokenTree::Group(group) => self.read(group.stream()),
                _ => {}
            }
        }
    }
}

impl Emitter<'_> {
    pub(super) fn imports(self, code: &TokenStream) -> TokenStream {
        let mut found = Found::default();
        found.read(code.clone());
        let ident = |name: &str| Ident::new(name, Span::call_site());
        let mut traits = Vec::from_iter(
            TRAITS
                .iter()
                .filter(|(_, method)| found.methods.contains(*method))
                .map(|(name, _)| ident(name)),
        );
        traits.dedup();
        // Where the user writes `Some`, we use the same one.
        let variants = ["Ok", "Some"]
            .into_iter()
            .filter(|name| !self.program.names.is_visible(name));
        let items = ITEMS.split(' ').chain(variants).filter_map(|name| {
            let (word, name) = (self.word(name), ident(name));
            let alias = (word != name).then(|| quote!(as #word));
            found
                .names
                .contains(&word.to_string())
                .then(|| quote!(#name #alias))
        });
        let krate = &self.krate;
        quote!(use #krate::machine::{#(#traits as _,)* #(#items),*};)
    }
}
