//! Drops what is left of a variable in the frame once parts of it have been moved out.
//!
//! A *replay* makes those moves once more and forgets what they give. rustc drops what they leave.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;

use super::rewrite::Rewriter;
use crate::flow::graph::Move;
use crate::ir::pattern;
use crate::ir::place::{self, follow};
use crate::ir::usage::{How, Matcher, Usage};

/// How many moves share their closures in a replay. Each doubles its size.
const LOOSE_MOVES: usize = 4;

impl Rewriter<'_> {
    /// Tells the slot how to drop the variable, once these moves and any before them are made.
    pub(super) fn replaying(&mut self, sites: &[usize]) -> TokenStream {
        let flags = &self.emitter.0.actions.flags;
        let sites = Vec::from_iter(sites.iter().flat_map(|site| &flags[site].replays).copied());
        if sites.is_empty() {
            return TokenStream::new();
        }
        let earlier = sites
            .iter()
            .flat_map(|site| &flags[site].earlier)
            .filter(|site| flags.contains_key(site));
        let replay = self.replay(earlier.chain(&sites).copied().collect(), 0);
        quote!(.replaying(#replay))
    }

    /// A function that drops the part that is `depth` steps into the variable.
    pub(super) fn replay(&mut self, mut sites: Vec<usize>, depth: usize) -> TokenStream {
        // `..base` reads the fields that it leaves, and a `move` closure may take the whole variable.
        sites.sort_by_key(|&site| {
            (
                self.site(site).is_loose(),
                !matches!(self.site(site).kind, Move::Base { .. }),
                site,
            )
        });
        sites.dedup();
        let (whole, moved) = (self.emitter.word("whole"), self.emitter.word("gone"));
        let moves = self.moves(&sites, depth);
        quote!(|#whole, #moved| { #moves })
    }

    fn moves(&mut self, sites: &[usize], depth: usize) -> TokenStream {
        let [first, rest @ ..] = sites else {
            return TokenStream::new();
        };
        if self.site(*first).is_loose() {
            return sites
                .chunks(LOOSE_MOVES)
                .map(|sites| self.loose_moves(sites, Vec::new(), depth))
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
        if excluded.is_empty() {
            let rest = self.moves(rest, depth);
            return quote!(if #moved.has(#index) { #again } #rest);
        }
        let (with, without) = (self.moves(&possible, depth), self.moves(rest, depth));
        quote!(if #moved.has(#index) { #again #with } else { #without })
    }

    /// One `move` closure for each set of these sites, since it may take more than their parts.
    fn loose_moves(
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
        let with = self.loose_moves(rest, [taken.clone(), vec![uses]].concat(), depth);
        let (index, without) = (self.flag(*first), self.loose_moves(rest, taken, depth));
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

    /// Whether two sites may take the same part, and no path passes both.
    fn exclude_each_other(&self, a: usize, b: usize) -> bool {
        let flags = &self.emitter.0.actions.flags;
        place::overlap(&self.site(a).path, &self.site(b).path)
            && !flags[&a].earlier.contains(&b)
            && !flags[&b].earlier.contains(&a)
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
                quote!(#forget_part(&raw const #part)(#part);)
            }
        }
    }
}
