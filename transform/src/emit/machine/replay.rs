//! Drops what is left of a variable in the frame once parts of it have been moved out.
//!
//! A *replay* makes those moves once more and forgets what they give. rustc drops what they leave.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;

use super::rewrite::Rewriter;
use crate::flow::graph::Move;
use crate::ir::place::{self, follow};
use crate::ir::usage::{How, Matcher, Usage};
use crate::ir::{Var, pattern};
use crate::syntax::doc;

/// How many moves share their closures in a replay. Each doubles its size.
const SHARED_CLOSURES: usize = 4;

impl Rewriter<'_> {
    /// The statements that say how to drop each variable of which the arms move parts out.
    pub(super) fn replays(&mut self) -> TokenStream {
        let (emitter, [call, frame]) = (self.emitter, self.emitter.words(["call", "frame"]));
        let mut by_var: BTreeMap<Var, Vec<usize>> = BTreeMap::new();
        for &site in emitter.actions.flags.keys() {
            by_var
                .entry(self.site(site).mention.var)
                .or_default()
                .push(site);
        }
        let each = by_var.into_iter().map(|(var, sites)| {
            let (slot, replay, silence) = (emitter.slot(var), self.replay(sites, 0), emitter.silence());
            let name = emitter.naming.shown(&emitter.program, var);
            let note = doc(&format!("Drops what is left of `{name}`: it moves out again what has gone, and forgets that."));
            quote!(#note #silence #call.replay(|#frame| &#slot, #replay);)
        });
        each.collect()
    }

    /// A function that drops the part that is `depth` steps into the variable.
    pub(super) fn replay(&mut self, mut sites: Vec<usize>, depth: usize) -> TokenStream {
        // `..base` reads the fields that it leaves, and a `move` closure may take the whole variable.
        sites.sort_by_key(|&site| {
            (
                self.site(site).is_in_closure(),
                !matches!(self.site(site).kind, Move::Base { .. }),
                site,
            )
        });
        sites.dedup();
        let (whole, moved) = (self.emitter.word("whole"), self.emitter.word("gone"));
        let moves = self.moves(&sites, depth);
        // A pattern may have names that an inner block imports.
        let imports = match sites
            .iter()
            .any(|&site| !matches!(self.site(site).kind, Move::Value { .. } | Move::Receiver))
        {
            true => inner_imports(&self.emitter.written),
            false => Vec::new(),
        };
        quote!(move |#whole, #moved| unsafe { #(#imports)* #moves })
    }

    fn moves(&mut self, sites: &[usize], depth: usize) -> TokenStream {
        let [first, rest @ ..] = sites else {
            return TokenStream::new();
        };
        if self.site(*first).is_in_closure() {
            return sites
                .chunks(SHARED_CLOSURES)
                .map(|sites| self.closure_moves(sites, Vec::new(), depth))
                .collect();
        }
        let (moved, index, again) = (
            self.emitter.word("gone"),
            self.flag(*first),
            self.move_again(*first, depth),
        );
        let (excluded, possible): (Vec<usize>, Vec<usize>) = rest
            .iter()
            .partition(|&&other| self.exclude_each_other(*first, other));
        if !excluded
            .iter()
            .any(|&other| place::overlap(&self.site(*first).path, &self.site(other).path))
        {
            let rest = self.moves(rest, depth);
            return quote!(if #moved.has(#index) { #again } #rest);
        }
        let (with, without) = (self.moves(&possible, depth), self.moves(rest, depth));
        quote!(if #moved.has(#index) { #again #with } else { #without })
    }

    /// One `move` closure for each set of these sites, since it may take more than their parts.
    fn closure_moves(
        &mut self,
        sites: &[usize],
        taken: Vec<TokenStream>,
        depth: usize,
    ) -> TokenStream {
        let [whole, moved, forget] = self.emitter.words(["whole", "gone", "forget"]);
        let [first, rest @ ..] = sites else {
            return if taken.is_empty() {
                TokenStream::new()
            } else {
                quote!(#forget(move || { #(#taken)* });)
            };
        };
        let uses: TokenStream = match self.emitter.0.captures.replays.get(first) {
            Some(usages) => usages.iter().map(|usage| self.use_again(usage)).collect(),
            None => (self.site(*first).takes.iter())
                .map(|path| follow(quote!(#whole), &path[depth..]))
                .map(|part| quote!(_ = &#part;))
                .collect(),
        };
        let with = self.closure_moves(rest, [taken.clone(), vec![uses]].concat(), depth);
        let (index, without) = (self.flag(*first), self.closure_moves(rest, taken, depth));
        let otherwise = (!without.is_empty()).then(|| quote!(else { #without }));
        quote!(if #moved.has(#index) { #with } #otherwise)
    }

    /// A statement for which a `move` closure captures what it does for this use. What a pattern
    /// captures differs between `let` and `match`, and between releases of Rust.
    fn use_again(&mut self, usage: &Usage) -> TokenStream {
        let [whole, any] = self.emitter.words(["whole", "any"]);
        let place = follow(quote!(#whole), &usage.place.path);
        match &usage.how {
            How::Matched { patterns, by, .. } if !usage.place.indexed => {
                let mut pats = patterns.clone();
                pats.iter_mut().for_each(|pat| self.visit_pat_mut(pat));
                match by {
                    Matcher::Let => quote!(#(let #pats = #place;)*),
                    Matcher::LetElse => quote!(#(let (#pats) = #place else { return };)*),
                    Matcher::IfLet => quote!(#(if let #pats = #place {})*),
                    Matcher::Match => quote!(match #place { #(#pats => {})* _ => {} }),
                }
            }
            How::Base(name, given) if !usage.place.indexed => {
                quote!(_ = #name { #(#given: #any(),)* ..#place };)
            }
            _ => quote!(_ = &#place;),
        }
    }

    /// Whether no path passes both sites.
    fn exclude_each_other(&self, a: usize, b: usize) -> bool {
        let flags = &self.emitter.0.actions.flags;
        !flags[&a].earlier.contains(&b) && !flags[&b].earlier.contains(&a)
    }

    fn move_again(&mut self, site: usize, depth: usize) -> TokenStream {
        let (site, whole, forget) = (
            self.site(site),
            self.emitter.word("whole"),
            self.emitter.word("forget"),
        );
        let part = follow(quote!(#whole), &site.path[depth..]);
        match &site.kind {
            Move::Pattern { pat, bindings, .. } => {
                let mut pat = (**pat).clone();
                pattern::keep_only(&mut pat, &|var, _| bindings.contains(&var));
                pattern::drop_tests(&mut pat);
                self.visit_pat_mut(&mut pat);
                let names = bindings.iter().map(|&var| self.emitter.naming.local(var));
                quote!(if let #pat = #part { #(#forget(#names);)* })
            }
            Move::Base { name, given } => {
                let bound = self.emitter.word("bound");
                quote!(#forget(#name { #(#given: #bound(&#part.#given),)* ..#part });)
            }
            _ => {
                let forget_part = self.emitter.word("forget_part");
                let gate = self
                    .emitter
                    .last_calls
                    .get(&site.mention)
                    .map(|call| &call.name)
                    .into_iter();
                quote!(#(#gate.by_value();)* #forget_part(&raw const #part)(#part);)
            }
        }
    }
}

fn inner_imports(body: &syn::Block) -> Vec<syn::ItemUse> {
    struct Finder(BTreeMap<String, syn::ItemUse>);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_item(&mut self, item: &syn::Item) {
            if let syn::Item::Use(import) = item {
                self.0.insert(quote!(#import).to_string(), import.clone());
            }
        }
    }
    let mut finder = Finder(BTreeMap::new());
    syn::visit::Visit::visit_block(&mut finder, body);
    finder.0.into_values().collect()
}
