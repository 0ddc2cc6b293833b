//! A closure in the check, made to capture just what the machine gives it.
//!
//! Where the machine guesses that `|| job.finish()` takes `job`, this has
//! `|| { if false { moved(job); never() } job.finish() }`. Where it lends `job`, this has
//! `_ = &raw const job` once the closure has been made.

use std::mem::take;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Stmt, visit_mut};

use super::plan::{Closure, Way};
use crate::emit::check::lifted::Lifted;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::usage::{How, Usage};
use crate::ir::{Use, Var, place};
use crate::syntax;

impl Lifted<'_> {
    pub fn closure(&mut self, expr: &mut Expr) {
        let planned = self.plan.captures.of(expr, 0).filter(|_| self.depth == 0);
        let proofs = planned.map(|closure| self.proofs(closure, syntax::is_move(expr)));
        let (before, mut inside) = proofs.unwrap_or_default();
        self.differs |= !before.is_empty() || !inside.is_empty();
        let outside = (take(&mut self.types), take(&mut self.needs_stays));
        self.depth += 1;
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= 1;
        inside.extend(self.declarations());
        (self.types, self.needs_stays) = outside;
        syntax::prepend(expr, inside);
        if !before.is_empty() {
            let closure = Stmt::Expr(syntax::take(expr), None);
            *expr = syntax::block(syntax::braces(vec![syntax::verbatim(before), closure]));
        }
    }

    /// A statement for after `expr`, which compiles only if the closures that it makes have taken no
    /// more than the machine gives them.
    ///
    /// In `first(|row| .., after)`, rustc would not infer `row`. So it follows the call that gets the closure.
    pub fn after_closures(&mut self, expr: &Expr) -> Option<Expr> {
        let (plan, mut made) = (self.plan, vec![expr]);
        plan.captures.all().next()?;
        match (plan.program.marker(expr).as_deref(), expr) {
            (None, Expr::Struct(it)) => made.extend(it.fields.iter().map(|it| &it.expr)),
            (None, Expr::MethodCall(it)) => made.extend(&it.args),
            (None | Some(Marker::FinishCall(_)), Expr::Call(it)) => made.extend(&it.args),
            _ => {}
        }
        // A `let` may extend the temporaries in `Pair(&make(), || ..)`, but not those in a call of ours.
        let builds = matches!(expr, Expr::Struct(_))
            || matches!(expr, Expr::Call(it) if syntax::is_constructor(&it.func));
        if self.depth > 0 || builds && made.iter().any(|it| matches!(it, Expr::Reference(_))) {
            return None;
        }
        let [boxed, late, any, never] = plan.words(["boxed", "late", "any", "never"]);
        let (end, mut tests) = (plan.word("end"), TokenStream::new());
        // With no call between a test and the `match`, nothing else counts as borrowed there.
        let mut test = |at: &Use, gate, test| {
            let test = syntax::located(test, plan.program.span_of(*at));
            tests.extend(quote!(if false { #gate let #end: ::core::convert::Infallible = *#boxed(); #test; match #end {} }));
        };
        for mut expr in made {
            while let Expr::Reference(syn::ExprReference { expr: it, .. })
            | Expr::Paren(syn::ExprParen { expr: it, .. }) = expr
            {
                expr = it;
            }
            let is_closure = matches!(expr, Expr::Closure(_) | Expr::Async(_));
            let planned = is_closure.then(|| plan.captures.of(expr, 0)).flatten();
            let Some(closure) =
                planned.filter(|it| it.ways.first().is_some_and(|it| self.followed.insert(it.0)))
            else {
                continue;
            };
            for Place { root, path, .. } in &closure.lent {
                let has_parts = plan.flags.of_variable.contains_key(&root.var);
                let name = self.place_of(*root);
                let place = place::follow(quote!(#name), if has_parts { path } else { &[] });
                let calls = closure.ways.iter().flat_map(|way| match way {
                    (first, Way::Receiver(calls)) if first.var == root.var => &calls[..],
                    _ => &[],
                });
                let calls = calls.map(|it| &plan.last_calls[it].name);
                test(
                    root,
                    quote!(#(#calls.by_reference();)*),
                    quote!(_ = &raw const #place),
                );
            }
            // Only a variable that has not gone whole can have a field assigned.
            for Place { root, path, .. } in &closure.apart {
                let name = self.place_of(*root);
                let field = place::follow(quote!(#name), path);
                // A replay takes what a `move` closure does, unless that reborrows a field.
                let gate = if closure.fields.is_empty() {
                    quote!(if_unique())
                } else {
                    quote!(unless_copy())
                };
                let ty = quote!(if false { #never(); #late(&raw const #field) } else { #any() });
                test(root, quote!((#ty).#gate;), quote!(#field = *#boxed()));
                self.differs = true;
            }
        }
        let silence = (!tests.is_empty()).then(|| plan.silence())?;
        Some(Expr::Verbatim(quote!(#silence { #tests })))
    }

    /// The statements before the closure, and those at its start.
    fn proofs(&self, closure: &Closure, is_move: bool) -> (TokenStream, TokenStream) {
        let [moved, unchanged, never] = self.plan.words(["moved", "unchanged", "never"]);
        let in_block = Vec::from_iter(closure.those(&Way::InBlock).map(|var| self.local(var)));
        // Where a variable has another name in the arms, a `match` in the closure gives it its own.
        let is_renamed = |&var: &Var| !is_move && self.plan.is_renamed(var);
        let whole = closure.those(&Way::Read).filter(is_renamed);
        let whole = (whole.chain(closure.borrows_whole.clone())).map(|var| self.local(var));
        let mut before = quote!(#(#in_block = #moved(#in_block);)*);
        let mut inside = quote!(#(#unchanged(&#whole);)*);
        for name in closure.guessed.iter().map(|&var| self.local(var)) {
            // If a macro throws the name away, a `move` closure takes nothing. rustc reports that
            // lint only at the user's own tokens.
            let binding = quote_spanned!(name.span()=> mut #name);
            match is_move {
                true => before.extend(quote!(#[deny(unused_variables)] let #binding = #name;)),
                false => inside.extend(quote!(if false { #moved(#name); #never() })),
            }
        }
        let is_evident = |usage: &Usage| matches!(usage.how, How::Value) && !usage.around.in_macro;
        for site in closure.fields.iter().map(|&it| &self.plan.graph.sites[it]) {
            let (name, [held, ty, late]) = (
                self.local(site.mention.var),
                self.plan.words(["held", "Type", "late"]),
            );
            let field = place::follow(quote!(#name), &site.path);
            let outer =
                (0..site.path.len()).map(|end| place::follow(quote!(#name), &site.path[..end]));
            let tests = quote!(#(#ty::of(&#field).lies_in(#late(&raw const #outer).derefs());)*);
            before.extend(syntax::located(
                quote!(if false { #never(); #tests }),
                self.plan.program.span_of(site.mention),
            ));
            // The machine finds the field when it makes the closure, perhaps through a `Deref`.
            inside.extend(quote!(let #held = #ty::of(&#field).lent_if_copy(&#field);));
            if !self.plan.usages.get(site.mention).is_some_and(is_evident) {
                inside.extend(quote!(if false { #moved(#field); #never() }));
            }
        }
        (before, inside)
    }
}
