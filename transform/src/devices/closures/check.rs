//! A closure in the check, made to capture just what the machine gives it.
//!
//! Where the machine guesses that `|| job.finish()` takes `job`, this has
//! `|| { if false { moved(job); never() } job.finish() }`. Where it lends `job`, this has
//! `_ = &raw const job` once the closure has been made.

use std::mem::take;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Stmt, visit_mut};

use super::named::POINTERS;
use super::ways::{Closure, Way};
use crate::emit::check::lifted::Lifted;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::usage::Usage;
use crate::ir::{Use, place};
use crate::syntax;

impl Lifted<'_> {
    pub fn closure(&mut self, expr: &mut Expr) {
        let planned = self.plan.captures.of(expr, 0).filter(|_| self.depth == 0);
        let proofs = planned.map(|closure| self.proofs(closure, syntax::is_move(expr)));
        let (before, mut inside) = proofs.unwrap_or_default();
        let is_in_block =
            (self.plan.captures.of(expr, self.depth)).is_some_and(|it| !it.ways.is_empty());
        self.differs |= !before.is_empty() || !inside.is_empty();
        let outside = (take(&mut self.types), take(&mut self.needs_stays));
        self.depth += 1;
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= 1;
        inside.extend(self.declarations());
        (self.types, self.needs_stays) = outside;
        syntax::prepend(expr, inside);
        // Nor does the type that is expected of it reach a closure in an `async` block.
        if planned.is_some_and(|it| it.those(&Way::InBlock).next().is_some()) {
            *expr = self.plan.helper("as_is", [syntax::take(expr)]);
        }
        // rustc infers a bare closure after the other arguments, but the arm has this one in a block.
        if is_in_block {
            let closure = Stmt::Expr(syntax::take(expr), None);
            *expr = syntax::block(syntax::braces(vec![syntax::verbatim(before), closure]));
        }
    }

    /// Asks whether the closures that `expr` makes have taken no more than the machine gives them. Gives
    /// the questions that must stand after it.
    ///
    /// In `first(|row| .., questions)`, rustc would not infer `row`. So they go before the next argument,
    /// or after the call.
    pub fn after_closures(&mut self, expr: &mut Expr) -> Option<Expr> {
        let plan = self.plan;
        plan.captures.all().next().filter(|_| self.depth == 0)?;
        let builds = !matches!(expr, Expr::MethodCall(_))
            && !matches!(expr, Expr::Call(it) if !syntax::is_constructor(&it.func));
        let parts = match (plan.program.marker(expr).as_deref(), expr) {
            (None, Expr::Struct(it)) => it.fields.iter_mut().map(|it| &mut it.expr).collect(),
            (None, Expr::MethodCall(syn::ExprMethodCall { args, .. }))
            | (None | Some(Marker::FinishCall(_)), Expr::Call(syn::ExprCall { args, .. })) => {
                args.iter_mut().collect()
            }
            (_, closure @ (Expr::Closure(_) | Expr::Async(_))) => vec![closure],
            _ => return None,
        };
        // A `let` may extend the temporaries in `Pair(&make(), || ..)`, but not those in a call of ours.
        if builds && parts.iter().any(|it| matches!(it, Expr::Reference(_))) {
            return None;
        }
        let mut tests = TokenStream::new();
        let block = |tests: TokenStream| {
            let silence = (!tests.is_empty()).then(|| plan.silence())?;
            Some(Expr::Verbatim(quote!(#silence { #tests })))
        };
        for part in parts {
            let made = match syntax::bare(part) {
                Expr::Reference(it) => syntax::bare(&it.expr),
                other => other,
            };
            if matches!(made, Expr::Closure(_) | Expr::Async(_)) {
                tests.extend(plan.captures.of(made, 0).map(|it| self.still_there(it)));
            } else if let Some(tests) = block(take(&mut tests)) {
                *part = plan.helper("second", [tests, syntax::take(part)]);
            }
        }
        block(tests)
    }

    /// Those questions for one closure, unless they have been asked.
    fn still_there(&mut self, closure: &Closure) -> TokenStream {
        let (plan, mut tests) = (self.plan, Vec::new());
        let [boxed, late, any, never, end] = plan.words(["boxed", "late", "any", "never", "end"]);
        if !closure
            .ways
            .first()
            .is_some_and(|it| self.followed.insert(it.0))
        {
            return quote!();
        }
        for Place { root, path, .. } in &closure.lent {
            let (name, calls) = (self.place_of(*root), plan.last_calls.iter());
            let has_parts = plan.flags.of_variable.contains_key(&root.var);
            let place = place::follow(quote!(#name), if has_parts { path } else { &[] });
            let is_its = |call: &Use| {
                closure
                    .lent
                    .iter()
                    .any(|it| it.root == *call && call.var == root.var)
            };
            let calls = calls.filter(|it| is_its(it.0)).map(|it| &it.1.name);
            tests.push((
                root,
                quote!(#(#calls.by_reference();)*),
                quote!(_ = &raw const #place),
            ));
        }
        // Only a variable that has not gone whole can have a field assigned.
        for Place { root, path, .. } in &closure.apart {
            let field = place::follow(self.place_of(*root).into_token_stream(), path);
            // A replay takes what a `move` closure does, unless that reborrows a field.
            let gate = match closure.fields.is_empty() {
                true => quote!(if_unique),
                false => quote!(unless_copy),
            };
            let ty = quote!(if false { #never(); #late(&raw const #field) } else { #any() });
            tests.push((
                root,
                self.own(quote!((#ty).#gate();)),
                quote!(#field = *#boxed()),
            ));
        }
        // With no call between a test and the `match`, nothing else counts as borrowed there.
        let each = tests.into_iter().map(|(root, gate, test)| {
            let test = syntax::located(test, plan.program.span_of(*root));
            quote!(if false { #gate let #end: ::core::convert::Infallible = *#boxed(); #test; match #end {} })
        });
        each.collect()
    }

    /// The statements before the closure, and those at its start.
    fn proofs(&self, closure: &Closure, is_move: bool) -> (TokenStream, TokenStream) {
        let [moved, unchanged, never] = self.plan.words(["moved", "unchanged", "never"]);
        let in_block = Vec::from_iter(closure.those(&Way::InBlock).map(|var| self.local(var)));
        let whole = closure.borrows_whole.iter().map(|&var| self.local(var));
        let mut before = quote!(#(#in_block = #moved(#in_block);)*);
        let mut inside = quote!(#(#unchanged(&#whole);)*);
        for (var, name) in closure.guessed.iter().map(|&var| (var, self.local(var))) {
            // A struct of the user's may be called `Box` too.
            before.extend(
                (is_move && self.plan[var].is_one_of(POINTERS)).then(|| quote!(_ = &*#name;)),
            );
            // If a macro throws the name away, a `move` closure takes nothing. rustc reports that
            // lint only at the user's own tokens.
            let binding = quote_spanned!(name.span()=> mut #name);
            match is_move {
                true => before.extend(quote!(#[deny(unused_variables)] let #binding = #name;)),
                false => inside.extend(quote!(if false { #moved(#name); #never() })),
            }
        }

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
            if !self
                .plan
                .usages
                .get(site.mention)
                .is_some_and(Usage::is_evident_value)
            {
                inside.extend(quote!(if false { #moved(#field); #never() }));
            }
        }
        (before, inside)
    }
}
