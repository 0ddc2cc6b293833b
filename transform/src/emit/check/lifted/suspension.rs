//! An await or an unknown macro in the check, with the borrows of what inspection shows there.

use super::Lifted;
use crate::emit::Emitter;
use crate::emit::spelling::Spelling;
use crate::ir::Var;
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::Suspend;
use crate::plan::Handing;
use crate::syntax::{self, verbatim};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self};
use syn::{Expr, Stmt};

impl Lifted<'_> {
    pub(super) fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let (emitter, marker) = (self.emitter, self.emitter.program.marker(&suspend.awaited));
        let releases = self.releases(suspend.slot);
        self.differs |= !releases.is_empty();
        let value = match marker.as_deref() {
            Some(Marker::Unknown(unknown)) => {
                return self.unknown(suspend, unknown, &releases, out);
            }
            // The claims stand before it and after it, and so hold all the while.
            Some(Marker::Combinator(_)) => {
                let (running, claims) = (
                    self.rewritten(syntax::arguments(&suspend.awaited)[0].clone()),
                    self.claims_of(suspend.slot),
                );
                self.ahead.push(verbatim(quote!(#releases #claims)));
                self.own(shown(emitter, running, &claims))
            }
            _ => {
                let (future, claims) = (
                    self.rewritten(suspend.awaited.clone()),
                    self.claims_of(suspend.slot),
                );
                let base = Box::new(shown(emitter, future, &quote!(#releases #claims)));
                let await_token = syn::Token![await](emitter.program[suspend.slot].ident.span());
                Expr::Await(syn::ExprAwait {
                    attrs: Vec::new(),
                    base,
                    dot_token: Default::default(),
                    await_token,
                })
            }
        };
        let tags = emitter
            .program
            .tags
            .iter()
            .filter(|tag| tag.var == Some(suspend.slot));
        self.passed = tags.fold(self.passed, |passed, tag| passed.max(tag.mentions));
        out.extend(self.ahead());
        match suspend.result {
            Some(var) => self.define(var, value, out),
            None if suspend.is_unit => out.push(verbatim(quote!(let () = #value;))),
            None => out.push(verbatim(quote!(let _ = #value;))),
        }
    }

    /// What may have been moved cannot be dropped, but it can be assigned, which checks the same.
    pub(super) fn releases(&self, slot: Var) -> TokenStream {
        let (emitter, [boxed, drop]) = (self.emitter, self.emitter.words(["boxed", "drop"]));
        let released = self
            .label_of
            .get(&slot)
            .and_then(|label| emitter.0.released.get(label))
            .into_iter()
            .flatten();
        let each = released.map(|release| {
            let name = self.local(release.var);
            let refill = (!release.is_whole).then(|| quote!(#name = *#boxed();));
            quote!(#refill #drop(#name);)
        });
        each.collect()
    }

    /// The machine moves some variables while the macro runs, so nothing may borrow those.
    pub(super) fn unknown(
        &mut self,
        suspend: &Suspend,
        unknown: &Unknown,
        releases: &TokenStream,
        out: &mut Vec<Stmt>,
    ) {
        let (emitter, moved) = (self.emitter, self.emitter.word("moved"));
        let steps = emitter
            .0
            .handovers
            .get(&suspend.slot)
            .into_iter()
            .flat_map(|handover| &handover.steps);
        // An alias is good only for the call. A macro that matches `$name:ident.$method:ident()` could do
        // more with it, and does not match `(name).method()`.
        let call = steps
            .clone()
            .fold(unknown.call.to_token_stream(), |call, step| match *step {
                Handing::Alias(var) => {
                    syntax::tokens::bracket_receiver(call, &emitter.program[var].ident)
                }
                _ => call,
            });
        let taken = steps.filter_map(|step| match *step {
            Handing::Take(var) => Some(self.local(var)),
            _ => None,
        });
        let (taken, call) = (Vec::from_iter(taken), emitter.without_self(&call));
        let claims = self.claims_of(suspend.slot);
        // In `pair.0.close(size!(pair.1))` the call may have taken a field by now. The check makes it only later.
        let never = emitter.word("never");
        let scope = self
            .label_of
            .get(&suspend.slot)
            .into_iter()
            .flat_map(|&label| &emitter.scopes[label]);
        let receivers = scope
            .flat_map(|&call| &emitter.program[call].begun_on)
            .filter(|&&var| taken.contains(&self.local(var)));
        let whole = TokenStream::from_iter(
            receivers
                .flat_map(|&var| {
                    emitter
                        .last_calls_on(var)
                        .map(move |call| (var, &call.name))
                })
                .map(|(var, call)| {
                    let name = self.local(var);
                    quote!(if false { #call.by_value(); #moved(#name); #moved(#name); #never() })
                }),
        );
        out.push(self.own(verbatim(
            quote!(#releases #claims #whole #(#taken = #moved(#taken);)*),
        )));
        let lends = emitter
            .handovers
            .get(&suspend.slot)
            .is_none_or(|handover| handover.lends);
        match suspend.result {
            _ if unknown.statement => {
                out.push(verbatim(quote!(#call;)));
                self.after_bindings(&unknown.declares, out);
                suspend
                    .result
                    .into_iter()
                    .for_each(|var| self.define(var, syn::parse_quote!(()), out));
            }
            Some(var) if emitter.program[suspend.slot].is_extended => {
                _ = self.deferred.insert(var, call)
            }
            // As an argument it is a value, and no `let` extends its temporaries.
            Some(var) if lends => _ = self.deferred.insert(var, quote!(#moved(#call))),
            Some(var) => self.define(var, Expr::Verbatim(call), out),
            None => {}
        }
    }

    /// Gives an await of the source its claims, or a `for` loop a name for the iterator that they borrow.
    pub(super) fn claim_in_source(&mut self, expr: &mut Expr) {
        let emitter = self.emitter;
        let (Expr::Await(syn::ExprAwait { attrs, .. })
        | Expr::ForLoop(syn::ExprForLoop { attrs, .. })) = expr
        else {
            return;
        };
        let var = crate::ir::take_tag(attrs).and_then(|tag| emitter.program.tags[tag].var);
        visit_mut::visit_expr_mut(self, expr);
        match (expr, var) {
            (Expr::Await(wait), Some(slot)) => {
                *wait.base = shown(emitter, syntax::take(&mut wait.base), &self.claims_of(slot))
            }
            (expr, Some(iterator)) if self.claimed.contains(&iterator) => {
                let Expr::ForLoop(syn::ExprForLoop {
                    attrs,
                    label,
                    pat,
                    expr: items,
                    body,
                    ..
                }) = syntax::take(expr)
                else {
                    return;
                };
                let ([iterate, next_of], name) =
                    (emitter.words(["iterate", "next_of"]), self.local(iterator));
                *expr = syn::parse_quote!(match #iterate(#items) {
                 mut #name => #(#attrs)* #label while let ::core::option::Option::Some(#pat) = #next_of(&mut #name) #body,
                });
            }
            _ => {}
        }
    }
}

/// `shown(future, claims)`. The future is alive during the claims, so its borrows count.
fn shown(emitter: Emitter, future: Expr, claims: &TokenStream) -> Expr {
    if claims.is_empty() {
        return future;
    }
    let claims = match syn::parse2(claims.clone()) {
        Ok(Stmt::Expr(only @ Expr::Assign(_), _)) => only,
        _ => Expr::Verbatim(quote!(#[allow(warnings, clippy::all, clippy::pedantic)] { #claims })),
    };
    emitter.program.helper("shown", [future, claims])
}
