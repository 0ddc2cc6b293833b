//! Drops what is left of a variable in the frame once parts of it have been moved out.
//!
//! A *replay* makes those moves once more and forgets what they give. rustc drops what they leave.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;

use crate::emit::machine::rewrite::Rewriter;
use crate::flow::graph::Move;
use crate::ir::place::{self, follow};
use crate::ir::usage::{How, Matcher, Usage};
use crate::ir::{Use, Var, pattern};
use crate::plan::Plan;
use crate::syntax;

/// How many moves share their closures in a replay. Each doubles its size.
const SHARED_CLOSURES: usize = 4;

/// The statements that say how to drop each variable of which the arms move parts out.
pub fn replays(plan: &Plan) -> TokenStream {
    let [call, frame] = plan.words(["call", "frame"]);
    let each = plan.flags.of_variable.iter().map(|(&var, sites)| {
        let (slot, name) = (plan.slot(var), plan.naming.in_comment(&plan.program, var));
        let silence = plan.silence();
        let replay = Rewriter::new(plan, 0).replay(sites.clone(), 0);
        let note = syntax::doc(&format!(
            "Drops what is left of `{name}`: it moves out again what has gone, and forgets that."
        ));
        quote!(#note #silence #call.replay(|#frame| &#slot, #replay);)
    });
    each.collect()
}

impl Rewriter<'_> {
    /// A function that drops the part that is `depth` steps into the variable.
    pub fn replay(&mut self, mut sites: Vec<usize>, depth: usize) -> TokenStream {
        let (all, [whole, gone]) = (&self.plan.graph.sites, self.plan.words(["whole", "gone"]));
        // `..base` reads the fields that it leaves, so `..job` goes before `..job.limits`. A `move` closure
        // may take the whole variable.
        let depth_of_base = |site: usize| match all[site].kind {
            Move::Base { .. } => all[site].path.len(),
            _ => usize::MAX,
        };
        sites.sort_by_key(|&site| (all[site].is_in_closure(), depth_of_base(site), site));
        sites.dedup();
        // A pattern may have names that an inner block imports.
        let is_plain =
            |&site: &usize| matches!(all[site].kind, Move::Value { .. } | Move::Receiver);
        let imports = (self.plan.program.imports()).filter(|_| !sites.iter().all(is_plain));
        let imports = BTreeMap::from_iter(imports.map(|it| (quote!(#it).to_string(), it)));
        let (imports, moves) = (imports.into_values(), self.moves(&sites, depth));
        quote!(move |mut #whole, #gone| unsafe { #(#imports)* #moves })
    }

    fn moves(&mut self, sites: &[usize], depth: usize) -> TokenStream {
        let (all, flags) = (&self.plan.graph.sites, &self.plan.flags.of_site);
        let &[first, ref rest @ ..] = sites else {
            return quote!();
        };
        if all[first].is_in_closure() {
            let shared = |sites| self.closure_moves(sites, quote!(), depth);
            return sites.chunks(SHARED_CLOSURES).map(shared).collect();
        }
        let (own, without) = (self.flags(first), self.moves(rest, depth));
        // Two moves of one part compile only in the two branches of an `if`. No path passes both.
        let follows = |a: usize, b: usize| flags[&a].earlier.contains(&b);
        let is_possible = |&other: &usize| follows(first, other) || follows(other, first);
        let (possible, excluded): (Vec<usize>, _) = rest.iter().copied().partition(is_possible);
        if !excluded
            .iter()
            .any(|&it| place::overlap(&all[first].path, &all[it].path))
        {
            let again = self.by_flags((first, depth), &own, None, &[quote!(), quote!()]);
            return quote!(#again #without);
        }
        let with = self.moves(&possible, depth);
        self.by_flags((first, depth), &own, None, &[with, without])
    }

    /// Asks a site's flags, repeats what has `moved`, and goes on `with` that or `without`.
    ///
    /// After `Some((Some(n), text)) = job`, with a number for `n`, the replay has `Some((_, text))`.
    /// What has not moved may have changed since, or may lie behind a reference that dangles.
    fn by_flags(
        &mut self,
        (site, depth): (usize, usize),
        flags: &[(Literal, Vec<Var>)],
        moved: Option<Vec<Var>>,
        after @ [with, without]: &[TokenStream; 2],
    ) -> TokenStream {
        let [(index, bindings), rest @ ..] = flags else {
            let again = moved.map(|moved| self.move_again(site, depth, &moved));
            return again.map_or(without.clone(), |again| quote!(#again #with));
        };
        let more = [moved.clone().unwrap_or_default(), bindings.clone()].concat();
        let [set, clear] =
            [Some(more), moved].map(|it| self.by_flags((site, depth), rest, it, after));
        let (gone, otherwise) = (
            self.plan.word("gone"),
            (!clear.is_empty()).then(|| quote!(else { #clear })),
        );
        quote!(if #gone.has(#index) { #set } #otherwise)
    }

    /// One `move` closure for each set of these sites, since it may take more than their parts.
    fn closure_moves(&mut self, sites: &[usize], taken: TokenStream, depth: usize) -> TokenStream {
        let (plan, [whole, gone, forget]) =
            (self.plan, self.plan.words(["whole", "gone", "forget"]));
        let &[first, ref rest @ ..] = sites else {
            return TokenStream::from_iter(
                (!taken.is_empty()).then(|| quote!(#forget(move || { #taken });)),
            );
        };
        let parts = plan.graph.sites[first].takes.iter();
        let parts = parts.map(|path| follow(quote!(#whole), &path[depth..]));
        let uses = match plan.captures.replays.get(&first) {
            Some(usages) => usages.iter().map(|usage| self.use_again(usage)).collect(),
            None => quote!(#(_ = &#parts;)*),
        };
        let with = self.closure_moves(rest, quote!(#taken #uses), depth);
        let (index, without) = (self.flag(first), self.closure_moves(rest, taken, depth));
        let otherwise = (!without.is_empty()).then(|| quote!(else { #without }));
        quote!(if #gone.has(#index) { #with } #otherwise)
    }

    /// A statement for which a `move` closure captures what it does for this use. What a pattern
    /// captures differs between `let` and `match`, and between releases of Rust.
    fn use_again(&mut self, usage: &Usage) -> TokenStream {
        let [whole, any, forget] = self.plan.words(["whole", "any", "forget"]);
        let place = follow(quote!(#whole), &usage.place.path);
        match &usage.how {
            How::Matched {
                patterns,
                by,
                guarded,
            } if !usage.place.indexed => {
                let mut pats = [&guarded[..], patterns].concat();
                pats.iter_mut().for_each(|pat| self.visit_pat_mut(pat));
                // A guard borrows the bindings first, which in a packed struct takes all of it.
                let (guarded, pats) = pats.split_at(guarded.len());
                match by {
                    Matcher::Let => quote!(#(let #pats = #place;)*),
                    Matcher::LetElse => quote!(#(let #pats = #place else { return };)*),
                    Matcher::IfLet => quote!(#(if let #pats = #place {})*),
                    Matcher::Match => {
                        quote!(match #place { #(#guarded if #any() => {})* #(#pats => {})* _ => {} })
                    }
                }
            }
            How::Base(name, given) if !usage.place.indexed => {
                quote!(_ = #name { #(#given: #any(),)* ..#place };)
            }
            // Of a packed struct, a borrow would take all.
            How::Value if !usage.place.indexed => quote!(#forget(#place);),
            _ => quote!(_ = &#place;),
        }
    }

    fn move_again(&mut self, site: usize, depth: usize, bindings: &[Var]) -> TokenStream {
        let (plan, site) = (self.plan, &self.plan.graph.sites[site]);
        let [whole, gone, bound] = plan.words(["whole", "gone", "bound"]);
        let [forget, forget_part] = plan.words(["forget", "forget_part"]);
        let part = follow(quote!(#whole), &site.path[depth..]);
        match &site.kind {
            Move::Pattern { pat, outer, .. } => {
                // If `row` is a reference, `let (_, name) = row` borrows where `let name = row.1` would move.
                let (mut pat, part) = match site.path.get(depth..outer.1) {
                    Some(path) => ((*outer.0).clone(), follow(quote!(#whole), path)),
                    None => ((**pat).clone(), part),
                };
                let has_stayed = |it: Use| !bindings.contains(&it.var);
                pattern::remove_names(&mut pat, |it| {
                    Use::of_ident(&it.ident).is_some_and(has_stayed)
                });
                pattern::drop_tests(&mut pat);
                self.visit_pat_mut(&mut pat);
                let names = bindings.iter().map(|&var| plan.naming.local(var));
                quote!(if let #pat = #part { #gone.forget((#(#names,)*)); } else { #gone.missed() })
            }
            Move::Base { name, given } => {
                quote!(#forget(#name { #(#given: #bound(&#part.#given),)* ..#part });)
            }
            _ => {
                let [first, late, any] = plan.words(["first", "late", "any"]);
                let note = syntax::doc("If this field is a `&mut`, no `DerefMut` may lead to it.");
                let before = match plan.last_calls.get(&site.mention).map(|it| &it.name) {
                    Some(gate) => quote!(#gate.by_value();),
                    // The source would reborrow a `&mut` through a `DerefMut`, and `take_part` copies
                    // it through the `Deref`. Only without such a call can it be assigned while borrowed.
                    None => {
                        quote!(#note if false { #first(#late(&raw const #part).reborrow(#part), #part = #any()); return })
                    }
                };
                quote!(#before #forget_part(&raw const #part)(#part);)
            }
        }
    }
}
