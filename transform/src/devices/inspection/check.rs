//! The borrows by which rustc checks what inspection shows.
//!
//! A claim that holds only for some types stands behind a call that returns `()` for those and an
//! `Infallible` for the others: `if false { name_if_plain.pass(); _ = &name; }`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, Ident, Stmt, visit_mut};

use super::{plan::Sight, table::ask};
use crate::emit::check::lifted::Lifted;
use crate::ir::Var;
use crate::plan::Plan;
use crate::syntax::{self, doc};

/// The variables that the check borrows at the label.
fn claimed(plan: &Plan, label: usize) -> impl Iterator<Item = (Var, &Sight)> {
    let sights = plan.crossings[label].kept.iter().zip(&plan.sights[label]);
    sights.filter_map(|(kept, sight)| sight.is_claimed.then_some((kept.var, sight)))
}

/// The variable that has rustc's answer to a question about a slot, such as `name_if_plain`.
fn answer(plan: &Plan, (var, question): &(Var, String)) -> Ident {
    plan.word(&format!("{}_{question}", plan.naming.field(*var).unraw()))
}

/// The questions whose answers open the way to a claim.
fn conditions(sight: &Sight) -> impl Iterator<Item = (Var, String)> {
    let questions = sight.doubts.iter().filter_map(|it| it.1.question());
    questions.map(|(var, kind)| (var, format!("if_{kind}")))
}

/// The frame has the very type of an argument that is not `mut`, or of a `u32`. Any other is asked again for its `Debug`.
fn printer(plan: &Plan, var: Var) -> Option<(Var, String)> {
    let is_settled =
        plan[var].in_scope_at(0) && !plan[var].mutable || plan.printable_type(var).is_some();
    (!is_settled).then(|| (var, "printer".to_owned()))
}

/// Asks every question, once the arms have settled the frame's types.
pub fn gates(plan: &Plan) -> Option<TokenStream> {
    let sights = (0..plan.labels.len()).flat_map(|label| claimed(plan, label));
    let asked = sights.flat_map(|(var, sight)| conditions(sight).chain(printer(plan, var)));
    let asked = BTreeSet::from_iter(asked);
    let answers = asked.iter().map(|it @ &(var, ref question)| {
        let (name, value) = (answer(plan, it), ask(plan, var, plan.slot(var), question));
        let is_odd =
            name.to_string().contains(char::is_uppercase) || name.to_string().contains("__");
        let allow = is_odd.then(|| quote!(#[allow(non_snake_case)]));
        quote!(#allow let #name = #value;)
    });
    let note =
        doc("Inspection shows some values only for some types. Their claims below follow suit.");
    let [call, frame] = plan.words(["call", "frame"]);
    (!asked.is_empty()).then(|| quote!(#note let #frame = #call.frame(); #(#answers)*))
}

/// `shown(future, claims)`. The future is alive during the claims, so its borrows count.
pub fn shown(plan: &Plan, future: Expr, claims: &TokenStream) -> Expr {
    let claims = match syn::parse2(claims.clone()) {
        _ if claims.is_empty() => return future,
        Ok(Stmt::Expr(only @ Expr::Assign(_), _)) => only,
        _ => Expr::Verbatim(quote!(#[allow(warnings, clippy::all, clippy::pedantic)] { #claims })),
    };
    plan.helper("shown", [future, claims])
}

impl Lifted<'_> {
    /// The claims at the label that waits for this future or this macro.
    pub fn claims_of(&mut self, slot: Var) -> TokenStream {
        let label = self.label_of.get(&slot).copied();
        label.map(|label| self.claims(label)).unwrap_or_default()
    }

    pub fn claims(&mut self, label: usize) -> TokenStream {
        let (plan, mut certain, mut gated) = (self.plan, Vec::new(), Vec::new());
        let is_check = self.asks();
        for (var, sight) in claimed(plan, label).filter(|_| is_check) {
            self.claimed.insert(var);
            let mut borrow = self.borrow(var, label);
            if let Some(printer) = printer(plan, var).map(|it| answer(plan, &it)) {
                borrow = quote!(#printer.shows(#borrow));
            }
            let gates = conditions(sight).map(|it| answer(plan, &it));
            let calls = plan.last_calls_on(var).filter(|_| sight.follows_last_call);
            match quote!(#(#gates.pass();)* #(#calls.by_reference();)*) {
                none if none.is_empty() => certain.push(borrow),
                gates => gated.push(quote!(if false { #gates _ = #borrow; })),
            }
        }
        match certain.as_slice() {
            [] => quote!(#(#gated)*),
            [only] => quote!(_ = #only; #(#gated)*),
            borrows => quote!(_ = (#(#borrows),*); #(#gated)*),
        }
    }

    /// Gives an await of the source its claims, or a `for` loop a name for the iterator that they
    /// borrow.
    pub fn claim_in_source(&mut self, expr: &mut Expr) {
        let (plan, tag) = match expr {
            Expr::Await(it) => (self.plan, crate::ir::take_tag(&mut it.attrs)),
            Expr::ForLoop(it) => (self.plan, crate::ir::take_tag(&mut it.attrs)),
            _ => return,
        };
        visit_mut::visit_expr_mut(self, expr);
        match (&mut *expr, tag.and_then(|tag| plan.program.tags[tag].var)) {
            (Expr::Await(wait), Some(slot)) => {
                *wait.base = shown(plan, syntax::take(&mut wait.base), &self.claims_of(slot));
            }
            (Expr::ForLoop(it), Some(iterator)) if self.claimed.contains(&iterator) => {
                let (attrs, label, pat, items, body) =
                    (&it.attrs, &it.label, &it.pat, &it.expr, &it.body);
                let (iter, name) = (quote!(::core::iter), self.local(iterator));
                let (next, items) = (
                    quote!(#iter::Iterator::next(&mut #name)),
                    quote!(#iter::IntoIterator::into_iter(#items)),
                );
                let rounds = quote!(#(#attrs)* #label while let ::core::option::Option::Some(#pat) = #next #body);
                *expr = syn::parse_quote!(match #items { mut #name => #rounds, });
            }
            _ => {}
        }
    }
}
