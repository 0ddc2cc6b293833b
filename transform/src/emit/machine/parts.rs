//! Moves of parts of a variable in the frame: by a field, by a pattern, or by `..base`.
//!
//! Rust cannot move out of a pointer, so the part is read and a flag is set.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, parse_quote};

use super::Emitter;
use super::rewrite::Rewriter;
use crate::emit::spelling::Spelling;
use crate::flow::graph::{Move, Site};
use crate::ir::pattern;
use crate::ir::place::{self, Place, follow};
use crate::plan::{Action, Bound};
use crate::syntax;

type Guard = Option<(syn::Token![if], Box<Expr>)>;

impl<'a> Rewriter<'a> {
    pub(super) fn site(&self, site: usize) -> &'a Site {
        &self.emitter.0.graph.sites[site]
    }

    pub(super) fn flag(&self, site: usize) -> Literal {
        Literal::usize_unsuffixed(self.emitter.0.actions.flags[&site].index)
    }

    /// `whole.field`, by value.
    pub(super) fn part(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (place, &Action::Part(site)) = self.action_at(expr)? else {
            return None;
        };
        let (slot, index) = (self.slot(expr, place.root), self.flag(site));
        let address = self.address(place.root);
        let part = follow(quote!((*#address)), &place.path);
        Some(Expr::Verbatim(
            quote!(#slot.take_part(#index, &raw const #part)),
        ))
    }

    /// `whole.field = value`, where something may have been moved out of that field.
    pub(super) fn refill(
        &mut self,
        assignment: &mut syn::ExprAssign,
        place: &Place,
        sites: &[usize],
    ) -> Expr {
        let (slot, whole) = (self.slot_of(place.root), self.emitter.word("whole"));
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
            self.emitter.word("whole"),
            self.emitter.word("field"),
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
        let duplicate = self.duplicate(&quote!(#whole), site);
        let built = self
            .emitter
            .leaking(&quote!(let #whole = #duplicate;), &quote!(#literal));
        Some(syntax::choice(
            Expr::Verbatim(quote!((#(#values,)* &#slot,))),
            vec![syntax::arm(
                parse_quote!((#(#names,)* #whole,)),
                None,
                built,
            )],
        ))
    }

    pub(super) fn duplicate(&mut self, slot: &TokenStream, site: usize) -> TokenStream {
        let index = self.flag(site);
        quote!(#slot.duplicate(#index))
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
        let (program, carrier) = (
            &self.emitter.0.program,
            self.emitter.0.bound.get(&place.root),
        );
        let (slot, bound, never) = (
            self.slot_of(place.root),
            self.emitter.word("bound"),
            self.emitter.word("never"),
        );
        let label = self.emitter.block_label("bind");
        let mut arms = Vec::new();
        for (arm, (pat, guard)) in heads.into_iter().enumerate() {
            let (bindings, guard) = (pattern::bindings(pat), guard.take().map(|(_, guard)| guard));
            for (alternative, pat) in pattern::alternatives(pat).into_iter().enumerate() {
                let is_here = |site: &&usize| matches!(self.site(**site).kind, Move::Pattern { arm: a, alternative: b, .. } if (a, b) == (arm, alternative));
                let here: Vec<usize> = sites.iter().filter(is_here).copied().collect();
                let values = bindings.iter().map(|var| {
                    let name = self.emitter.naming.local(*var);
                    let site = here.iter().find(|&&site| matches!(&self.site(site).kind, Move::Pattern { bindings, .. } if bindings.contains(var)));
                    site.map(|&site| self.flag(site)).map_or_else(|| quote!(#bound(&#name)), |index| quote!(#slot.moved(#index, #bound(&#name))))
                });
                let values = carried(carrier, arm, values.collect());
                let (mut pat, guard) = (pat.clone(), guard.iter());
                self.visit_pat_mut(&mut pat);
                arms.push(quote!(#pat if #((#guard) &&)* {  break #label (#values) } => #never(),));
            }
            let names = bindings.iter().map(|&var| {
                let (name, mutable) = (
                    self.emitter.naming.local(var),
                    program[var].mutable.then(|| quote!(mut)),
                );
                quote!(#mutable #name)
            });
            *pat = Pat::Verbatim(carried(carrier, arm, names.collect()));
        }
        let missed = if may_fail {
            carried(carrier, 1, Vec::new())
        } else {
            quote!(#never())
        };
        let root = place::root_mut(value);
        *root = self.rewritten(syntax::take(root));
        *value = Expr::Verbatim(quote!((#label: { match #value { #(#arms)* _ => #missed, } })));
    }
}

impl Emitter<'_> {
    /// Gives `value`, and never drops the variables that `statements` declare.
    pub(super) fn leaking(self, statements: &TokenStream, value: &TokenStream) -> Expr {
        let [leaking, give] = self.words(["leaking", "give"]);
        Expr::Verbatim(quote!(#leaking(|#give| async { #statements #give.give(#value).await })))
    }
}

/// The value or the pattern that has the bindings of one arm.
fn carried(carrier: Option<&Bound>, arm: usize, bindings: Vec<TokenStream>) -> TokenStream {
    let Some(Bound { name, variants }) = carrier else {
        return quote!((#(#bindings,)*));
    };
    let (variant, fields) = (
        &variants[arm].0,
        (!bindings.is_empty()).then(|| quote!((#(#bindings),*))),
    );
    quote!(#name::#variant #fields)
}
