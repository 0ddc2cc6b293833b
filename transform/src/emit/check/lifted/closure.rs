//! A closure in the check, made to capture just what the machine gives it.
//!
//! Where the machine guesses that `|| job.finish()` takes `job`, this has
//! `|| { if false { moved(job); never() } job.finish() }`.

use super::Lifted;
use crate::ir::Use;
use crate::ir::place::{self};
use crate::ir::usage::How;
use crate::plan::Way;
use crate::syntax::{self, verbatim};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self};
use syn::{Expr, Stmt};

impl Lifted<'_> {
    pub(super) fn closure(&mut self, expr: &mut Expr) {
        let (emitter, [moved, unchanged, never]) = (
            self.emitter,
            self.emitter.words(["moved", "unchanged", "never"]),
        );
        let plan = emitter.0.captures.of(expr, 0).filter(|_| self.depth == 0);
        let (mut before, mut inside) = (TokenStream::new(), TokenStream::new());
        for closure in plan.iter() {
            before.extend(
                closure
                    .those(&Way::InBlock)
                    .map(|var| self.local(var))
                    .map(|name| quote!(#name = #moved(#name);)),
            );
            inside.extend(
                closure
                    .borrows_whole
                    .iter()
                    .map(|&var| self.local(var))
                    .map(|name| quote!(#unchanged(&#name);)),
            );
            for name in closure.guessed.iter().map(|&var| self.local(var)) {
                match syntax::is_move(expr) {
                    // If a macro throws the name away, the closure takes nothing.
                    true => {
                        // rustc reports a lint only at the user's own tokens.
                        let binding = quote::quote_spanned!(name.span()=> mut #name);
                        before.extend(quote!(#[deny(unused_variables)] let #binding = #name;));
                    }
                    false => inside.extend(quote!(if false { #moved(#name); #never() })),
                }
            }
            let is_evident = |mention: Use| {
                emitter
                    .usages
                    .get(mention)
                    .is_some_and(|usage| matches!(usage.how, How::Value) && !usage.around.in_macro)
            };
            for site in closure
                .fields
                .iter()
                .map(|&site| &emitter.0.graph.sites[site])
                .filter(|site| !is_evident(site.mention))
            {
                let field = place::follow(
                    quote::ToTokens::into_token_stream(self.local(site.mention.var)),
                    &site.path,
                );
                inside.extend(quote!(if false { #moved(#field); #never() }));
            }
        }
        self.differs |= !before.is_empty() || !inside.is_empty();
        let outside = std::mem::take(&mut self.types);
        self.depth += 1;
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= 1;
        inside.extend(std::mem::replace(&mut self.types, outside));
        syntax::prepend(expr, inside);
        if !before.is_empty() {
            *expr = syntax::block(syntax::braces(vec![
                verbatim(before),
                Stmt::Expr(syntax::take(expr), None),
            ]));
        }
    }
}
