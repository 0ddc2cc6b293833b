//! An unknown macro in the check. The machine moves some variables while it runs, so nothing may
//! borrow those.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, Stmt};

use super::arm::{typed_call, with_definitions};
use super::plan::{Handing, Handover};
use crate::emit::check::lifted::Lifted;
use crate::emit::spelling::Spelling;
use crate::ir::marker::Unknown;
use crate::ir::tree::Suspend;
use crate::ir::{Role, Use, Var};
use crate::syntax::{self, tokens, verbatim};

impl Lifted<'_> {
    pub fn unknown(&mut self, suspend: &Suspend, unknown: &Unknown, out: &mut Vec<Stmt>) {
        let (plan, nothing) = (self.plan, Handover::default());
        let [moved, as_is] = plan.words(["moved", "as_is"]);
        // A macro that control cannot reach has no label.
        let handover = plan.handovers.get(&suspend.slot);
        let lends = handover.is_none_or(|handover| handover.lends);
        let handover = handover.unwrap_or(&nothing);
        let mut before = self.releases(suspend.slot);
        before.extend(self.claims_of(suspend.slot));
        let taken = handover.those(Handing::Take).map(|var| self.local(var));
        before.extend(quote!(#(#taken = #moved(#taken);)*));
        let [like, unchanged, held] = plan.words(["like", "unchanged", "_held"]);
        for view in handover
            .those(Handing::Read)
            .filter(|&it| plan[it].role == Role::View)
        {
            let (name, view) = (&plan[view].ident, self.local(view));
            before.extend(quote!(let (#name, #held) = (#like(&*#view), #unchanged(&#view));));
        }
        // After `look!(span); span = next;` the old value stays in the macro's block until the macro's
        // scope ends, as does one that `release_dead` gives up. So one of its type stays here too.
        let is_released = |var: Var| plan.released.values().flatten().any(|it| it.var == var);
        let ends_early = |it: &&Var| handover.refilled.contains(it) || is_released(**it);
        for &var in handover.leftovers.iter().filter(ends_early) {
            let (name, old) = (self.local(var), plan.word("old_value"));
            before.extend(quote!(let #old = #like(&#name);));
        }
        out.push(self.own(verbatim(before)));
        let alone = typed_call(plan, unknown, plan[suspend.slot].is_extended);
        let mut call = self.with_aliases(unknown, handover, alone.clone());
        if !unknown.statement && !plan[suspend.slot].is_extended && !handover.steps.is_empty() {
            call = self.with_later_moves(suspend, &alone, call, out);
        }
        match suspend.result {
            _ if unknown.statement => {
                let probe = plan.proofs.probes.declarations.iter().map(|[_, it]| it);
                let call = self.without_shadowing(suspend.slot, quote!(#call;));
                // In `bind!(label, ..); label(text)`, a `use` of `label` fails if that is a variable.
                let called = &unknown.called;
                let functions = quote!(#({ use ::core::stringify as #called; use #called as _; })*);
                out.push(verbatim(quote!(#call #functions #(#probe)*)));
                // The frame has what `pair!(a, b);` declares in the order of those tokens.
                let names = unknown.declares.iter().map(|&var| self.local(var));
                out.extend(names.map(|name| verbatim(quote!(let mut #name = #name;))));
                out.extend(unknown.declares.iter().filter_map(|&var| self.type_of(var)));
                if let Some(var) = suspend.result {
                    self.define(var, syn::parse_quote!(()), out);
                }
            }
            Some(var) if plan[suspend.slot].is_extended => _ = self.deferred.insert(var, call),
            // As an argument it is a value, and no `let` extends its temporaries. Nor is it
            // expected to have a type, any more than in its block.
            Some(var) if lends => _ = self.deferred.insert(var, quote!(#as_is(#call))),
            Some(var) => self.define(var, Expr::Verbatim(call), out),
            None => {}
        }
    }

    /// `count!(hits);` might declare a new `hits`, where the machine goes on with the old one. A new one
    /// would be dropped before a variable that is declared ahead of the macro, which could not borrow it.
    fn without_shadowing(&mut self, slot: Var, call: TokenStream) -> TokenStream {
        let Some(handover) = (self.plan.handovers.get(&slot)).filter(|it| !it.live.is_empty())
        else {
            return call;
        };
        let [older, unchanged, boxed] = self.plan.words(["older", "unchanged", "boxed"]);
        let refilled = Vec::from_iter(handover.refilled.iter().map(|&var| self.local(var)));
        let live = handover
            .live
            .iter()
            .map(|&var| self.borrow(var, self.label_of[&slot]));
        let note = syntax::doc("The macro declares no new variable under one of these names.");
        let borrows = quote!(#(#refilled = *#boxed();)* #older = [#(#unchanged(#live)),*];);
        quote!(let #older; #call #note if false { #borrows return *#boxed(); })
    }

    /// In `(first!(Span(&log).id()), second!(log))` the machine still has the `Span` when it moves
    /// `log`, and likewise if it drops `log` early or guesses that other code moves it. The check has
    /// dropped the `Span` by then, so a branch of its own asks whether it could.
    fn with_later_moves(
        &self,
        suspend: &Suspend,
        again: &TokenStream,
        call: TokenStream,
        out: &mut Vec<Stmt>,
    ) -> TokenStream {
        let (plan, slot) = (self.plan, suspend.slot);
        let (label, guessed) = (self.label_of[&slot], &plan.handovers[&slot].guessed);
        let mut moved = BTreeSet::from_iter(guessed.iter().copied());
        let is_later = |it: &&Suspend| it.label > label && plan[slot].in_scope_at(it.label);
        for later in plan.suspensions().filter(is_later) {
            let handover = plan.handovers.get(&later.slot).into_iter();
            moved.extend(handover.flat_map(|it| it.those(Handing::Take)));
            let released = plan.released.get(&later.label).into_iter();
            moved.extend(released.flatten().map(|it| it.var));
        }
        moved.retain(|it| plan.scopes[label].contains(it));
        let names = Vec::from_iter(moved.into_iter().map(|it| self.local(it)));
        if names.is_empty() {
            return call;
        }
        let [ty, drop, boxed, never] = plan.words(["Type", "drop", "boxed", "never"]);
        let same = format_ident!("type_of_macro_{}", suspend.label);
        out.push(verbatim(quote! {
            let #same = #ty::UNKNOWN;
            if false { (#drop(#same.is(#again)), #(#names = *#boxed()),*); #never() }
        }));
        // `must!(text.parse())` learns its type from the real call, but no two closures have one type.
        match again.to_string().contains('|') || syntax::has_word(again, "async") {
            true => call,
            false => quote!(#same.is(#call)),
        }
    }

    /// In `must!(file.name())` the machine's `file` is an `Alias`, and so it is in two more
    /// branches here.
    ///
    /// The last branch has the variable itself, and says whether the call borrows it mutably. The
    /// second gives the same value from the alias, which is therefore good for as long as that is
    /// used. The first compiles only if the macro leaves the call whole, and does not move the
    /// alias.
    fn with_aliases(
        &self,
        unknown: &Unknown,
        handover: &Handover,
        call: TokenStream,
    ) -> TokenStream {
        let plan = self.plan;
        let [alias, probe, ty] = plan.words(["Alias", "NoBlanketImpl", "Type"]);
        let [aliased, moved, never] = plan.words(["alias", "moved", "never"]);
        let (mut whole, mut names, mut probes) = (call.clone(), Vec::new(), Vec::new());
        for var in handover.those(Handing::Alias) {
            let method = tokens::only_method(unknown.call.tokens.clone(), &plan[var].ident);
            let name = self.local(var);
            whole = tokens::bracket_call(whole, &name);
            // An `impl<T> Trait for T` would take the alias itself for the receiver. This is then
            // ambiguous.
            probes.push(quote!({
                trait #probe { fn #method(&mut self) -> #ty<()> { #ty::UNKNOWN } }
                impl<T> #probe for #alias<T> {}
                (*#moved(#name)).#method().pass();
            }));
            names.push(name);
        }
        if names.is_empty() {
            return call;
        }
        let note = syntax::doc(
            "The machine gives the macro an alias, which must do what the variable does.",
        );
        let lets = quote!(#(let #names = #aliased(&#names);)*);
        quote!(match () {
            #note
            () if false => { #lets _ = #whole; #(#probes)* #never() }
            () if false => { #lets #moved(#call) }
            () => #call,
        })
    }

    /// Where a variable has another name in the arms, a `match` there gives it its own, and so captures all of it.
    pub fn macro_in_closure(&self, unknown: &Unknown, arguments: &[Expr]) -> Expr {
        let renamed = arguments
            .iter()
            .filter_map(Use::of)
            .filter(|it| self.plan.is_renamed(it.var));
        renamed.map(|it| self.place_of(it)).fold(
            with_definitions(self.plan, unknown),
            |call, whole| {
                self.plan
                    .helper("second", [syn::parse_quote!(_ = &#whole), call])
            },
        )
    }
}
