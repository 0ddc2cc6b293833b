//! Rust cannot move out of a pointer, so the part is read and a flag is set.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, parse_quote};

use super::plan::Bound;
use crate::emit::machine::rewrite::{Access, Rewriter};
use crate::emit::spelling::Spelling;
use crate::flow::graph::Move;
use crate::ir::place::{self, Place, follow};
use crate::ir::{Shape, Var, pattern};
use crate::plan::Action;
use crate::syntax;

/// An arm's pattern and its guard.
type Head<'a> = (&'a mut Pat, &'a mut Option<(syn::Token![if], Box<Expr>)>);

impl Rewriter<'_> {
    pub fn flag(&self, site: usize) -> Literal {
        self.flags(site).remove(0).0
    }

    /// Each flag of the site, with the bindings that set it.
    pub fn flags(&self, site: usize) -> Vec<(Literal, Vec<Var>)> {
        let flag = &self.plan.flags.of_site[&site];
        let numbers = (flag.index..).map(Literal::usize_unsuffixed);
        numbers.zip(flag.bindings.clone()).collect()
    }

    /// `whole.field`, by value.
    pub fn part(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (place, &Action::Part(site)) = self.action_at(expr)? else {
            return None;
        };
        let (slot, index) = (self.slot(expr, place.root), self.flag(site));
        let address = self.address(place.root);
        let part = follow(quote!((*#address)), &place.path);
        let taken = quote!(#slot.take_part(#index, &raw const #part));
        Some(Expr::Verbatim(taken))
    }

    /// `whole.field = value`, where something may have been moved out of that field.
    pub fn refill(
        &mut self,
        assign: &mut syn::ExprAssign,
        place: &Place,
        sites: [&[usize]; 2],
    ) -> Expr {
        let (slot, whole) = (self.slot_of(place.root), self.plan.word("whole"));
        let part = follow(quote!((*#whole)), &place.path);
        let replay = self.replay(sites[0].to_vec(), place.path.len());
        let value = self.rewritten(syntax::take(&mut assign.right));
        // The replay aborts if it finds a flag set that it does not know.
        let indices = sites
            .concat()
            .into_iter()
            .flat_map(|it| self.flags(it))
            .map(|it| it.0);
        // In braces, rustc reads this before the value, which so has the field's type to go by.
        let finder = quote!({ |#whole| &raw mut #part });
        Expr::Verbatim(quote!(#slot.refill(&[#(#indices),*], #finder, #value, #replay)))
    }

    /// `Name { given, ..base }`, which takes from a copy of `base` that is never dropped.
    pub fn update(&mut self, literal: &mut syn::ExprStruct) -> Option<Expr> {
        let base = literal.rest.as_deref_mut()?;
        let (place, &Action::Part(site)) = self.action_at(base)? else {
            return None;
        };
        let [whole, stem] = self.plan.words(["whole", "field"]);
        let (slot, index) = (self.slot(base, place.root), self.flag(site));
        *base = syntax::path(whole.clone());
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (position, field) in literal.fields.iter_mut().enumerate() {
            names.push(syntax::path(format_ident!("{stem}_{position}")));
            values
                .push(self.rewritten(std::mem::replace(&mut field.expr, names[position].clone())));
        }
        let (name, given) = (&literal.path, literal.fields.iter().map(|it| &it.member));
        let [any, never] = self.plan.words(["any", "never"]);
        let [base, part] =
            [quote!(#whole), quote!((*#whole.pointer()))].map(|it| follow(it, &place.path));
        let taker = quote!(|#whole| { #never(); || #name { #(#given: #any(),)* ..#base } });
        let copy = quote!(let #whole = #whole.base(#index, &raw const #part, #taker););
        let built = self.leaking(&copy, &quote!(#literal));
        let arm = syntax::arm(parse_quote!((#(#names,)* #whole,)), None, built);
        let given = Expr::Verbatim(quote!((#(#values,)* &#slot,)));
        Some(syntax::choice(given, vec![arm]))
    }

    /// Gives `value`, and never drops the variables that `statements` declare.
    pub fn leaking(&self, statements: &TokenStream, value: &TokenStream) -> Expr {
        let [leaking, made] = self.plan.words(["leaking", "made"]);
        let steps = quote!(let #made = #made; #statements #made.put(#value).await);
        Expr::Verbatim(quote!(#leaking(|#made| async { #steps })))
    }

    /// In `match slot { None => .., other => .. }`, where `slot` is a `&mut` in the frame, `other` cannot
    /// move it out. It gets a reborrow.
    fn is_reborrowed<'p>(&self, matched: &Expr, pats: impl Iterator<Item = &'p syn::Pat>) -> bool {
        let is_unique = |it: Place| {
            it.is_whole()
                && self.access(it.root.var) == Access::Frame
                && matches!(self.plan[it.root.var].shape, Shape::Unique(_))
        };
        let names = Vec::from_iter(
            pats.flat_map(pattern::alternatives)
                .filter_map(pattern::binding),
        );
        // A `ref mut other` would point to the reborrow.
        !names.is_empty()
            && names.iter().all(|(_, it)| it.by_ref.is_none())
            && Place::of(&self.plan.program, matched).is_some_and(is_unique)
    }

    /// Rewrites a matched value and the patterns that test it.
    ///
    /// If their bindings move out of the frame, another `match` comes first. Its guards read the
    /// bindings before rustc would move them, and say which arm it was.
    pub fn matching(&mut self, value: &mut Expr, heads: Vec<Head>, may_fail: bool) {
        let Some((place, Action::Extract(sites))) = self.action_at(value) else {
            let is_reborrowed = self.is_reborrowed(value, heads.iter().map(|it| &*it.0));
            heads.into_iter().for_each(|it| self.visit_pat_mut(it.0));
            self.visit_expr_mut(value);
            if is_reborrowed {
                *value = syntax::borrow(syntax::dereference(syntax::take(value)), true);
            }
            return;
        };
        let (plan, slot) = (self.plan, self.slot_of(place.root));
        let ([bound, never], label) = (plan.words(["bound", "never"]), plan.block_label("bind"));
        let (carrier, mut arms) = (plan.bound.get(&place.root), Vec::new());
        for (arm, (pat, guard)) in heads.into_iter().enumerate() {
            let (bindings, guard) = (pattern::bindings(pat), guard.take().map(|(_, guard)| guard));
            for (side, pat) in pattern::alternatives(pat).into_iter().enumerate() {
                let value = |var: &Var| {
                    let is_here = |site: &&usize| {
                        let kind = &plan.graph.sites[**site].kind;
                        matches!(kind, Move::Pattern { case, .. } if *case == (arm, side))
                    };
                    let name = plan.naming.local(*var);
                    let mut flags = sites.iter().filter(is_here).flat_map(|&it| self.flags(it));
                    match flags.find(|(_, bindings)| bindings.contains(var)) {
                        Some((index, _)) => quote!(#slot.moved(#index, #bound(&#name))),
                        None => quote!(#bound(&#name)),
                    }
                };
                let values = carried(carrier, arm, bindings.iter().map(value).collect());
                let (mut pat, guard) = (pat.clone(), guard.iter());
                self.visit_pat_mut(&mut pat);
                arms.push(quote!(#pat if #((#guard) &&)* { break #label (#values) } => #never(),));
            }
            let names = bindings.iter().map(|&var| plan.binding(var));
            *pat = Pat::Verbatim(carried(carrier, arm, names.collect()));
        }
        let missed = may_fail.then(|| carried(carrier, 1, Vec::new()));
        let missed = missed.unwrap_or_else(|| quote!(#never()));
        self.visit_expr_mut(place::root_mut(value));
        *value = Expr::Verbatim(quote!((#label: { match #value { #(#arms)* _ => #missed, } })));
    }
}

/// The value or the pattern that has the bindings of one arm.
fn carried(carrier: Option<&Bound>, arm: usize, bindings: Vec<TokenStream>) -> TokenStream {
    let Some(Bound { name, variants }) = carrier else {
        return quote!((#(#bindings,)*));
    };
    let variant = &variants[arm].0;
    let fields = (!bindings.is_empty()).then(|| quote!((#(#bindings),*)));
    quote!(#name::#variant #fields)
}
