//! Moves of parts of a variable in the frame: by a field, by a pattern, or by `..base`.
//!
//! Rust cannot move out of a pointer, so the part is read and a flag is set. When the variable is
//! dropped, a *replay* makes the flagged moves once more, and rustc drops what they leave.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, parse_quote};

use super::Rewriter;
use crate::flow::graph::{Move, Site};
use crate::ir::pattern;
use crate::ir::place::{self, Place, follow};
use crate::plan::Action;
use crate::syntax;

/// How many moves share their closures in a replay. Each doubles its size.
const LOOSE_MOVES: usize = 4;

type Guard = Option<(syn::Token![if], Box<Expr>)>;

impl<'a> Rewriter<'a> {
    fn site(&self, site: usize) -> &'a Site {
        &self.emitter.plan.graph.sites[site]
    }

    pub(super) fn flag(&self, site: usize) -> Literal {
        Literal::usize_unsuffixed(self.emitter.plan.analysis.actions.flags[&site].index)
    }

    /// `whole.field`, by value.
    pub(super) fn part(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (place, &Action::Part(site)) = self.action_at(expr)? else {
            return None;
        };
        let (slot, replaying, index) = (
            self.slot(expr, place.root),
            self.replaying(&[site]),
            self.flag(site),
        );
        let whole = self.emitter.shared("whole");
        let part = follow(quote!((*#whole)), &place.path);
        Some(Expr::Verbatim(
            quote!(#slot #replaying.take_part(#index, |#whole| &raw const #part)),
        ))
    }

    /// `whole.field = value`, where something may have been moved out of that field.
    pub(super) fn refill(
        &mut self,
        assignment: &mut syn::ExprAssign,
        place: &Place,
        sites: &[usize],
    ) -> Expr {
        let (slot, whole) = (self.slot_of(place.root), self.emitter.shared("whole"));
        let (part, replay) = (
            follow(quote!((*#whole)), &place.path),
            self.replay(sites.to_vec(), place.path.len()),
        );
        let value = self.rewritten(syntax::take(&mut assignment.right));
        let indices = sites.iter().map(|&site| self.flag(site));
        Expr::Verbatim(
            quote!(#slot.refill(&[#(#indices),*], |#whole| &raw mut #part, #value, #replay)),
        )
    }

    /// `Name { given, ..base }`, which takes from a copy of the variable that is never dropped.
    pub(super) fn update(&mut self, literal: &mut syn::ExprStruct) -> Option<Expr> {
        let base = literal.rest.as_deref_mut()?;
        let (place, &Action::Part(site)) = self.action_at(base)? else {
            return None;
        };
        let (slot, whole, stem) = (
            self.slot(base, place.root),
            self.emitter.shared("whole"),
            self.emitter.shared("field"),
        );
        *base = Expr::Verbatim(follow(quote!(#whole), &place.path));
        let names: Vec<_> = (0..literal.fields.len())
            .map(|index| format_ident!("{stem}_{index}"))
            .collect();
        let values: Vec<Expr> = (literal.fields.iter_mut().zip(&names))
            .map(|(field, name)| {
                self.rewritten(std::mem::replace(
                    &mut field.expr,
                    syntax::path(name.clone()),
                ))
            })
            .collect();
        let duplicate = self.duplicate(quote!(#whole), site);
        let built = self.leaking(quote!(let #whole = #duplicate;), quote!(#literal));
        Some(syntax::choice(
            Expr::Verbatim(quote!((#(#values,)* &#slot,))),
            vec![syntax::arm(
                parse_quote!((#(#names,)* #whole,)),
                None,
                built,
            )],
        ))
    }

    pub(super) fn duplicate(&mut self, slot: TokenStream, site: usize) -> TokenStream {
        let (replaying, index) = (self.replaying(&[site]), self.flag(site));
        quote!(#slot #replaying.duplicate(#index))
    }

    /// Gives `value`, and never drops the variables that `statements` declare.
    pub(super) fn leaking(&self, statements: TokenStream, value: TokenStream) -> Expr {
        let (leaking, give) = (self.emitter.import("leaking"), self.emitter.shared("give"));
        Expr::Verbatim(quote!(#leaking(|#give| async { #statements #give.give(#value).await })))
    }

    /// Rewrites a matched value and the patterns that test it.
    ///
    /// If their bindings move out of the frame, another `match` comes first. Its guards read the
    /// bindings before rustc would move them, and say which arm it was.
    pub(super) fn matching(
        &mut self,
        value: &mut Expr,
        mut heads: Vec<(&mut Pat, &mut Guard)>,
        may_fail: bool,
    ) {
        let Some((place, Action::Extract(sites))) = self.action_at(value) else {
            heads
                .iter_mut()
                .for_each(|(pat, _)| self.visit_pat_mut(pat));
            return self.visit_expr_mut(value);
        };
        let (program, count) = (self.emitter.program, heads.len() + usize::from(may_fail));
        let (slot, bound, never) = (
            self.slot_of(place.root),
            self.emitter.import("bound"),
            self.emitter.import("never"),
        );
        let label = syn::Lifetime::new(
            &format!("'{}", self.emitter.shared("bind")),
            proc_macro2::Span::call_site(),
        );
        let mut arms = Vec::new();
        for (arm, (pat, guard)) in heads.into_iter().enumerate() {
            let (bindings, guard) = (pattern::bindings(pat), guard.take().map(|(_, guard)| guard));
            for (alternative, pat) in pattern::alternatives(pat).into_iter().enumerate() {
                let is_here = |site: &&usize| matches!(self.site(**site).kind, Move::Pattern { arm: a, alternative: b, .. } if (a, b) == (arm, alternative));
                let here: Vec<usize> = sites.iter().filter(is_here).copied().collect();
                if guard.is_some() && !here.is_empty() && pattern::chooses_bindings(pat) {
                    let message = "`#[suspend]` cannot tell which side of this `|` the guard accepts: give each side an arm of its own";
                    self.emitter.refuse(program.span_of(place.root), message);
                }
                let values = bindings.iter().map(|var| {
                    let name = self.emitter.naming.local(*var);
                    let site = here.iter().find(|&&site| matches!(&self.site(site).kind, Move::Pattern { bindings, .. } if bindings.contains(var)));
                    site.map(|&site| self.flag(site)).map_or_else(|| quote!(#bound(&#name)), |index| quote!(#slot.moved(#index, #bound(&#name))))
                });
                let values = program.nth(arm, count, quote!((#(#values,)*)));
                let replaying = (!here.is_empty())
                    .then(|| self.replaying(&here))
                    .into_iter();
                let (mut pat, guard) = (pat.clone(), guard.iter());
                self.visit_pat_mut(&mut pat);
                arms.push(quote!(#pat if #((#guard) &&)* { #(#slot #replaying;)* break #label #values } => #never(),));
            }
            let names = bindings.iter().map(|&var| {
                let (name, mutable) = (
                    self.emitter.naming.local(var),
                    program[var].mutable.then(|| quote!(mut)),
                );
                quote!(#mutable #name)
            });
            *pat = Pat::Verbatim(program.nth(arm, count, quote!((#(#names,)*))));
        }
        let missed = if may_fail {
            program.nth(count - 1, count, quote!(()))
        } else {
            quote!(#never())
        };
        let root = place::root_mut(value);
        *root = self.rewritten(syntax::take(root));
        *value = Expr::Verbatim(quote!((#label: { match #value { #(#arms)* _ => #missed, } })));
    }

    /// Tells the slot how to drop the variable, once these moves and any before them are made.
    pub(super) fn replaying(&mut self, sites: &[usize]) -> TokenStream {
        let flags = &self.emitter.plan.analysis.actions.flags;
        let earlier = sites
            .iter()
            .flat_map(|site| &flags[site].earlier)
            .filter(|site| flags.contains_key(site));
        let replay = self.replay(earlier.chain(sites).copied().collect(), 0);
        quote!(.replaying(#replay))
    }

    /// A function that drops the part that is `depth` steps into the variable.
    fn replay(&mut self, mut sites: Vec<usize>, depth: usize) -> TokenStream {
        // `..base` reads the fields that it leaves, and a `move` closure may take the whole variable.
        sites.sort_by_key(|&site| {
            (
                self.site(site).is_loose(),
                !matches!(self.site(site).kind, Move::Base { .. }),
                site,
            )
        });
        sites.dedup();
        let (whole, moved) = (self.emitter.shared("whole"), self.emitter.shared("moved"));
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
            self.emitter.shared("moved"),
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
    fn loose_moves(&self, sites: &[usize], taken: Vec<TokenStream>, depth: usize) -> TokenStream {
        let (whole, moved) = (self.emitter.shared("whole"), self.emitter.shared("moved"));
        let [first, rest @ ..] = sites else {
            let forget = self.emitter.import("forget");
            return if taken.is_empty() {
                TokenStream::new()
            } else {
                quote!(#forget(move || _ = (#(&#taken,)*));)
            };
        };
        let parts = self
            .site(*first)
            .takes
            .iter()
            .map(|path| follow(quote!(#whole), &path[depth..]));
        let with = self.loose_moves(rest, taken.iter().cloned().chain(parts).collect(), depth);
        let (index, without) = (self.flag(*first), self.loose_moves(rest, taken, depth));
        let otherwise = (!without.is_empty()).then(|| quote!(else { #without }));
        quote!(if #moved.has(#index) { #with } #otherwise)
    }

    /// Whether two sites may take the same part, and no path passes both.
    fn exclude_each_other(&self, a: usize, b: usize) -> bool {
        let flags = &self.emitter.plan.analysis.actions.flags;
        place::overlap(&self.site(a).path, &self.site(b).path)
            && !flags[&a].earlier.contains(&b)
            && !flags[&b].earlier.contains(&a)
    }

    fn move_again(&mut self, site: usize, depth: usize) -> TokenStream {
        let (site, whole, forget) = (
            self.site(site),
            self.emitter.shared("whole"),
            self.emitter.import("forget"),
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
                let bound = self.emitter.import("bound");
                quote!(#forget(#name { #(#given: #bound(&#part.#given),)* ..#part });)
            }
            _ => {
                let forget_part = self.emitter.import("forget_part");
                quote!(#forget_part(&raw const #part)(#part);)
            }
        }
    }
}
