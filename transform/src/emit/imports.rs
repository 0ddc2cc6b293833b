//! The `use` at the top of the function, with the names that its code has.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::Ident;

use super::Emitter;

/// The items of `unawait::machine` that a machine names.
const ITEMS: &str = "Alias Aligned Awaited Break Continue Done Edition Either Ended LastCall Left Never Parts Replay Returned Returns See \
Slot Suspended Try Type any bound boxed clear closure_in consumed diverges drop first forget forget_part iterate leaking left left_side lent \
lent_mut like moved never next_of nothing pause pinned plain plain_value requoted returned right second settled \
shown stay taken_apart unchanged unit_call unordered";

/// Those that `unawait::machine::basics` has too.
const BASICS: [&str; 8] = [
    "machine",
    "Await",
    "Awaited",
    "Done",
    "Returns",
    "Slot",
    "Suspended",
    "unit_call",
];

/// Its traits, each with a method that it has.
const TRAITS: [(&str, &str); 9] = [
    ("Await", "resume"),
    ("Borrows", "kept"),
    ("Captures", "captured"),
    ("Captures", "captured_mut"),
    ("NoDestructor", "has_no_destructor"),
    ("Overloaded", "order"),
    ("Shares", "lent"),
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
        let has_basics = BASICS.iter().all(|name| self.word(name) == name);
        let is_needed = |name: &str| !(has_basics && BASICS.contains(&name));
        let mut traits = Vec::from_iter(
            TRAITS
                .iter()
                .filter(|(name, method)| is_needed(name) && found.methods.contains(*method))
                .map(|(name, _)| ident(name)),
        );
        traits.dedup();
        // Where the user writes `Some`, we use the same one.
        let variants = ["Some"]
            .into_iter()
            .filter(|name| !self.program.names.is_visible(name));
        let items = ITEMS
            .split(' ')
            .filter(|name| is_needed(name))
            .chain(variants)
            .filter_map(|name| {
                let (word, name) = (self.word(name), ident(name));
                let alias = (word != name).then(|| quote!(as #word));
                found
                    .names
                    .contains(&word.to_string())
                    .then(|| quote!(#name #alias))
            });
        let basics = has_basics.then(|| quote!(basics::*));
        let traits = traits.iter().map(|name| quote!(#name as _));
        let krate = &self.krate;
        let is_module_named =
            !has_basics && self.word("machine") == "machine" && found.names.contains("machine");
        let basics = basics.or(is_module_named.then(|| quote!(self)));
        match Vec::from_iter(basics.into_iter().chain(traits).chain(items)).as_slice() {
            [only] if !is_module_named => quote!(use #krate::machine::#only;),
            all => quote!(use #krate::machine::{#(#all),*};),
        }
    }
}
