//! The statements of the lowered tree, as safe code.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt};

use super::lifted::Lifted;
use crate::devices::inspection::check::shown;
use crate::emit::spelling::{Spelling, awaited};
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, LoopLabels, Nested, Statement, Suspend};
use crate::ir::{Role, Shape, Use, Var};
use crate::plan::{Mode, Plan};
use crate::syntax::{self, verbatim};

impl Lifted<'_> {
    fn binding(&self, var: Var) -> TokenStream {
        let (name, mutable) = (self.local(var), self.is_mutable(var).then(|| quote!(mut)));
        quote!(#mutable #name)
    }

    fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let (plan, slot) = (self.plan, suspend.slot);
        let releases = self.releases(slot);
        self.differs |= !releases.is_empty();
        let value = match plan.program.marker(&suspend.awaited).as_deref() {
            Some(Marker::Unknown(unknown)) => return self.unknown(suspend, unknown, out),
            // The claims stand beside each future of a `select!` and after it, and so hold all the while.
            Some(Marker::Combinator(_)) => {
                let (mut running, claims) = (
                    syntax::arguments(&suspend.awaited)[0].clone(),
                    self.claims_of(slot),
                );
                if let Expr::Call(call) = &mut running {
                    for future in call.args.iter_mut().filter(|it| Use::of(it).is_none()) {
                        *future = shown(plan, syntax::take(future), &claims);
                    }
                }
                let running = self.rewritten(running);
                self.ahead.push(verbatim(quote!(#releases #claims)));
                self.own(shown(plan, running, &claims))
            }
            _ => {
                let future = self.rewritten(suspend.awaited.clone());
                let future = self.typed_future(slot, future);
                let claims = self.claims_of(slot);
                let future = shown(plan, future, &quote!(#releases #claims));
                awaited(future, plan[slot].ident.span())
            }
        };
        let tags = plan.program.tags.iter().filter(|tag| tag.var == Some(slot));
        self.passed = tags.fold(self.passed, |passed, tag| passed.max(tag.mentions));
        out.extend(self.ahead());
        match suspend.result {
            Some(var) => self.define(var, value, out),
            None if suspend.is_unit => out.push(verbatim(quote!(let () = #value;))),
            None => out.push(verbatim(quote!(let _ = #value;))),
        }
    }

    /// The drops of `release_dead`. What may have been moved cannot be dropped, but it can be
    /// assigned, which checks the same.
    pub fn releases(&self, slot: Var) -> TokenStream {
        let ([boxed, drop], label) = (self.plan.words(["boxed", "drop"]), self.label_of.get(&slot));
        let released = label.and_then(|label| self.plan.released.get(label));
        let each = released.into_iter().flatten().map(|release| {
            let name = self.local(release.var);
            let refill = (!release.is_whole).then(|| quote!(#name = *#boxed();));
            quote!(#refill #drop(#name);)
        });
        each.collect()
    }
}

impl Spelling for Lifted<'_> {
    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        let (plan, [boxed, drop]) = (self.plan, self.plan.words(["boxed", "drop"]));
        let is_ours = |var: Var| plan[var].is_temporary() || plan[var].role == Role::View;
        match *statement {
            Statement::Proof(ref item @ Stmt::Item(_)) => {
                out.push(self.own(verbatim(plan.without_self(item))))
            }
            Statement::Proof(_) if !self.asks() => {}
            Statement::Plain(ref stmt) | Statement::Proof(ref stmt) => {
                let (mut stmt, declared) = (stmt.clone(), statement.declares());
                self.differs |= matches!(statement, Statement::Proof(_))
                    || declared.iter().any(|&var| !plan[var].is_named());
                self.visit_stmt_mut(&mut stmt);
                out.extend(self.ahead());
                out.push(stmt);
                self.after_bindings(&declared, out);
            }
            Statement::Parameter(var) => {
                let (pat, argument) = (self.binding(var), &plan[var].ident);
                out.push(verbatim(quote!(let #pat = #argument;)));
            }
            Statement::Declare(var) if is_ours(var) => {
                let (name, role) = (self.local(var), plan[var].role);
                let value = (role == Role::View).then(|| quote!(= *#boxed()));
                self.differs |= role != Role::Iterator;
                out.push(verbatim(quote!(let mut #name #value;)));
                out.extend(self.type_of(var));
            }
            // The assignment ends every borrow, even of a temporary that is `Copy` or has been
            // moved.
            Statement::End(ref vars) => {
                let ends = |var: &&Var| is_ours(**var) && plan[**var].shape != Shape::Range;
                let names = vars.iter().rev().filter(ends).map(|&var| self.local(var));
                out.extend(names.map(|name| verbatim(quote!(#name = *#boxed(); #drop(#name);))));
            }
            Statement::Suspend(ref suspend) => self.suspend(suspend, out),
            Statement::Label(draft) => {
                let label = plan.labels.iter().position(|label| label.draft == draft);
                let claims = label.map(|label| self.claims(label)).unwrap_or_default();
                out.extend((!claims.is_empty()).then(|| self.own(verbatim(claims))));
            }
            _ => {}
        }
    }

    fn define(&mut self, var: Var, value: Expr, out: &mut Vec<Stmt>) {
        let (pat, written) = (self.binding(var), self.plan[var].written_type.iter());
        let pat = syn::Pat::Verbatim(quote!(#pat #(: #written)*));
        out.push(syntax::local(pat, value));
        out.extend(self.type_of(var));
    }

    /// Before 2024 the temporaries of a tail outlive its block's variables, but those of a macro do not
    /// in the machine. Nor do they in the branch of an `if`.
    fn tail(&mut self, block: &Block, tail: &mut Expr) {
        let is_macro = |it: &Statement| matches!(it, Statement::Suspend(it) if self.plan[it.slot].role == Role::Macro);
        if block.statements.iter().any(is_macro) {
            let parts = [syntax::take(tail), self.plan.helper("never", [])];
            *tail = syntax::fill(syn::parse_quote!(if true { _ } else { _ }), parts);
        }
    }

    fn ahead(&mut self) -> Vec<Stmt> {
        let stores = self.stores.drain(..).map(syntax::statement);
        self.ahead.drain(..).chain(stores).collect()
    }

    fn after_bindings(&mut self, vars: &[Var], out: &mut Vec<Stmt>) {
        for &var in vars {
            if self.plan.proofs.made_mutable.contains(&var) && !self.plan[var].deferred {
                let name = self.local(var);
                out.push(verbatim(quote!(let mut #name = #name;)));
            }
            out.extend(self.type_of(var));
        }
    }

    fn loops(&self) -> Option<&HashMap<usize, LoopLabels>> {
        Some(&self.plan.lifted.loops)
    }

    fn head(&mut self, choice: &mut Expr) {
        visit_mut::visit_expr_mut(self, choice);
    }

    /// For `table[at()] += next().await` the machine has both orders of the two sides, and lets
    /// their types choose. One of each two calls here never returns, so rustc checks that order.
    fn took_over(&mut self, nested: &Nested) -> Option<Stmt> {
        let mut ways = [quote!(by_value), quote!(by_reference)];
        let (question, then) = match (&nested.construct, nested.construct.heads().first()?) {
            (Construct::If { then, .. }, Expr::Unary(not)) => (&*not.expr, then),
            (Construct::If { then, .. }, &condition) => {
                ways.reverse();
                (condition, then)
            }
            _ => return None,
        };
        let Marker::ValueComesFirst = *self.plan.program.marker(question)? else {
            return None;
        };
        let order = order(self.plan, Use::of(syntax::arguments(question)[0])?.var);
        let order = order.filter(|_| self.asks());
        let [skips, runs] = ways.map(|way| order.as_ref().map(|it| quote!(#it.#way();)));
        let statements = self.block(then);
        Some(syn::parse_quote!(if false { #skips } else { #runs #(#statements)* }))
    }
}

/// The variable that has that order, if control can reach this left side.
fn order(plan: &Plan, target: Var) -> Option<syn::Ident> {
    (plan.mode(target) != Mode::Local).then(|| plan.word(&format!("order_{}", target.0)))
}

/// Asks for each of those orders, which rustc has chosen in the arms.
pub fn orders(plan: &Plan) -> TokenStream {
    let (vars, call) = (
        plan.fields().filter(|&it| plan[it].is("target")),
        plan.word("call"),
    );
    let each = vars.filter_map(|it| Some((order(plan, it)?, plan.naming.field(it))));
    (each.map(|(order, field)| quote!(let #order = #call.frame().#field.order();))).collect()
}
