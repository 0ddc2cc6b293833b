//! The lifted function in safe code: the tree that the machine is printed from, with each variable
//! as a variable and each await as `.await`.
//!
//! Where the machine moves something, this moves it too. So a wrong guess of any pass is an error
//! that rustc finds here.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt};

use super::Emitter;
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{Family, Known, Marker, Method, Unknown};
use crate::ir::place::{self, Place};
use crate::ir::tree::{Construct, LoopLabels, Nested, Statement, Suspend};
use crate::ir::usage::How;
use crate::ir::{Role, Shape, Use, Var, query};
use crate::plan::{Handing, Way};
use crate::syntax::{self, verbatim};

impl Emitter<'_> {
    pub(super) fn lifted_check(self) -> TokenStream {
        let mut printer = Lifted {
            emitter: self,
            depth: 0,
            stores: Vec::new(),
            ahead: Vec::new(),
            proofs: 0,
            has_pointers: false,
        };
        let (statements, typed) = (
            printer.body(&self.lifted.root),
            self.typed_return(Body::Lifted),
        );
        let returns = matches!(statements.last(), Some(Stmt::Expr(Expr::Return(_), _)));
        let end = (!returns).then(|| self.program.helper("never", []));
        let note =
            syntax::doc("Never runs: rustc checks the steps that the machine takes, in its order.");
        let arguments = self
            .function
            .parameters
            .iter()
            .map(|parameter| &parameter.name);
        let owned = self
            .proofs
            .lifted_decides
            .then(|| quote!(let _ = (#(&#arguments,)*);));
        let block = quote!({ #owned #typed #(#statements)* #end });
        let call = self.given(Body::Lifted, self.proofs.lifted_decides, &block);
        let silence = self.silence();
        // Lowering has opened any `unsafe` block that awaits.
        if printer.has_pointers || self.program.names.is_written("unsafe") {
            quote!(#note #silence unsafe { #call })
        } else {
            quote!(#note #silence #call)
        }
    }
}

struct Lifted<'a> {
    emitter: Emitter<'a>,
    /// How many of the user's closures are open.
    depth: usize,
    /// The assignments of the temporaries that the current expression has as places.
    stores: Vec<Expr>,
    /// Declarations that the current statement needs.
    ahead: Vec<Stmt>,
    /// How many of those there have been.
    proofs: usize,
    /// It has the raw pointer that stands for the left side of a `+=`.
    has_pointers: bool,
}

impl Lifted<'_> {
    fn name(&self, var: Var, span: proc_macro2::Span) -> Ident {
        let mut name = self.emitter.program[var].ident.clone();
        name.set_span(span);
        match self.emitter.proofs.in_tokens.contains(&var) && name != "self" {
            true => name,
            false => self.emitter.naming.at(var, span),
        }
    }

    fn local(&self, var: Var) -> Ident {
        self.name(var, self.emitter.program[var].ident.span())
    }

    fn binding(&self, var: Var) -> TokenStream {
        let (name, mutable) = (self.local(var), self.is_mutable(var).then(|| quote!(mut)));
        quote!(#mutable #name)
    }

    fn is_mutable(&self, var: Var) -> bool {
        self.emitter.program[var].mutable || self.emitter.proofs.made_mutable.contains(&var)
    }

    /// `second(temporary = value, expr)`, for each store that has come up since there were `count`.
    fn after_stores(&mut self, count: usize, expr: &mut Expr) {
        for store in self.stores.split_off(count).into_iter().rev() {
            *expr = self
                .emitter
                .program
                .helper("second", [store, syntax::take(expr)]);
        }
    }

    fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let (emitter, marker) = (self.emitter, self.emitter.program.marker(&suspend.awaited));
        let mut releases = self.releases(suspend.slot);
        let value = match marker.as_deref() {
            Some(Marker::Unknown(unknown)) => {
                return self.unknown(suspend, unknown, &releases, out);
            }
            Some(Marker::Combinator(_)) => {
                self.rewritten(syntax::arguments(&suspend.awaited)[0].clone())
            }
            _ => {
                let mut future = self.rewritten(suspend.awaited.clone());
                if !releases.is_empty() {
                    let releases = std::mem::take(&mut releases);
                    future = emitter
                        .program
                        .helper("first", [future, Expr::Verbatim(quote!({ #releases }))]);
                }
                let await_token = syn::Token![await](emitter.program[suspend.slot].ident.span());
                Expr::Await(syn::ExprAwait {
                    attrs: Vec::new(),
                    base: Box::new(future),
                    dot_token: Default::default(),
                    await_token,
                })
            }
        };
        out.extend(self.ahead());
        out.push(verbatim(releases));
        match suspend.result {
            Some(var) => self.define(var, value, out),
            None => out.push(verbatim(quote!(let _ = #value;))),
        }
    }

    /// What may have been moved cannot be dropped, but it can be assigned, which checks the same.
    fn releases(&self, slot: Var) -> TokenStream {
        let (emitter, [any, drop]) = (self.emitter, self.emitter.words(["any", "drop"]));
        let from = emitter
            .arms
            .iter()
            .filter_map(|arm| arm.from.as_ref())
            .find(|from| from.slot == slot);
        let released = from
            .and_then(|from| emitter.0.released.get(&from.label))
            .into_iter()
            .flatten();
        let each = released.map(|release| {
            let name = self.local(release.var);
            let refill = (!release.is_whole).then(|| quote!(#name = #any();));
            quote!(#refill #drop(#name);)
        });
        each.collect()
    }

    /// The machine moves some variables while the macro runs, so nothing may borrow those.
    fn unknown(
        &mut self,
        suspend: &Suspend,
        unknown: &Unknown,
        releases: &TokenStream,
        out: &mut Vec<Stmt>,
    ) {
        let (emitter, [unborrowed, never, any]) = (
            self.emitter,
            self.emitter.words(["unborrowed", "never", "any"]),
        );
        let steps = emitter
            .0
            .handovers
            .get(&suspend.slot)
            .into_iter()
            .flat_map(|handover| &handover.steps);
        let taken = steps.filter_map(|step| match *step {
            Handing::Take(var) => Some(self.local(var)),
            _ => None,
        });
        let call = emitter.without_self(&unknown.call);
        out.push(verbatim(quote!(#releases #(#unborrowed(&mut #taken);)*)));
        let value = match () {
            () if unknown.statement => {
                out.push(verbatim(quote!(#call;)));
                self.after_bindings(&unknown.declares, out);
                quote!(())
            }
            // The value of `params![a + 1]` borrows a temporary, which a `let` here would drop. So
            // this only gets its type, and the plan never moves what such a macro names.
            () if emitter.program[suspend.slot].lends => {
                quote!(if false { #never(); #call } else { #any() })
            }
            () => call,
        };
        if let Some(var) = suspend.result {
            self.define(var, Expr::Verbatim(value), out);
        }
    }

    fn marker(&mut self, marker: &Marker, arguments: Vec<Expr>) -> Expr {
        let emitter = self.emitter;
        if let Marker::Known(known) = marker {
            return self.known(known, arguments);
        }
        self.has_pointers |= matches!(marker, Marker::Order);
        let mut arguments = arguments
            .into_iter()
            .map(|argument| self.rewritten(argument));
        let mut next = || arguments.next().unwrap_or(Expr::PLACEHOLDER);
        Expr::Verbatim(match marker {
            Marker::Unknown(unknown) => {
                let (call, definitions) = (
                    emitter.without_self(&unknown.call),
                    unknown
                        .definitions
                        .iter()
                        .map(|definition| emitter.without_self(&definition.item)),
                );
                if unknown.definitions.is_empty() {
                    call
                } else {
                    quote!(({ #(#definitions)* (#call) }))
                }
            }
            Marker::Moved => return emitter.program.helper("moved", [next()]),
            Marker::Iterate => {
                let (iterator, items) = (next(), next());
                let iterate = emitter.word("iterate");
                quote!(#iterator = #iterate(#items))
            }
            Marker::Next => {
                let (iterator, next_of) = (next(), emitter.word("next_of"));
                quote!(#next_of(&mut #iterator))
            }
            Marker::See => {
                let (view, like, binding) = (next(), emitter.word("like"), next());
                quote!(#view = #like(&#binding))
            }
            Marker::Order => {
                return emitter
                    .program
                    .helper("unordered", [syntax::borrow(next(), false)]);
            }
            // rustc says whether the call moves its receiver, here as in the machine.
            Marker::BeginCall { .. } => quote!(()),
            Marker::FinishCall { receiver, method } => {
                let arguments: Vec<Expr> = arguments.skip(1).collect();
                let (receiver, method) = (
                    self.rewritten((**receiver).clone()),
                    method
                        .iter()
                        .map(|Method { name, turbofish }| quote!(.#name #turbofish)),
                );
                quote!((#receiver) #(#method)* (#(#arguments),*))
            }
            Marker::Outcome(_) => return next(),
            _ => return emitter.program.helper("never", []),
        })
    }

    /// A macro may be anybody's. If the machine has evaluated an argument for it, so must it.
    fn known(&mut self, known: &Known, arguments: Vec<Expr>) -> Expr {
        let program = &self.emitter.0.program;
        let is_held = matches!(arguments.as_slice(), [Expr::Reference(pinned)] if place::is_hold(program, &pinned.expr));
        let mut arguments: Vec<Expr> = arguments
            .into_iter()
            .map(|argument| self.rewritten(argument))
            .collect();
        if known.family == Family::Pin && is_held {
            return program.helper("pinned", arguments);
        }
        let Some(last) = known
            .lifted
            .checked_sub(1)
            .filter(|_| !matches!(known.family, Family::Pin | Family::Ensure))
        else {
            return template::known(known, &arguments);
        };
        self.proofs += 1;
        let evaluated = syntax::path(format_ident!(
            "{}_{}",
            self.emitter.word("evaluated"),
            self.proofs
        ));
        self.ahead.push(verbatim(quote!(let #evaluated;)));
        arguments[last] = program.helper(
            "first",
            [
                syntax::take(&mut arguments[last]),
                Expr::Verbatim(quote!(#evaluated = ())),
            ],
        );
        program.helper("first", [template::known(known, &arguments), evaluated])
    }

    fn closure(&mut self, expr: &mut Expr) {
        let (emitter, [moved, unborrowed, unchanged, never]) = (
            self.emitter,
            self.emitter
                .words(["moved", "unborrowed", "unchanged", "never"]),
        );
        let plan = emitter.0.captures.of(expr, 0).filter(|_| self.depth == 0);
        let (mut before, mut inside) = (TokenStream::new(), TokenStream::new());
        for closure in plan.iter() {
            before.extend(
                closure
                    .those(&Way::Inherited)
                    .map(|var| self.local(var))
                    .map(|name| quote!(#unborrowed(&mut #name);)),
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
            for site in closure
                .fields
                .iter()
                .map(|&site| &emitter.0.graph.sites[site])
            {
                let field = place::follow(
                    quote::ToTokens::into_token_stream(self.local(site.mention.var)),
                    &site.path,
                );
                inside.extend(quote!(if false { #moved(#field); #never() }));
            }
        }
        self.depth += 1;
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= 1;
        syntax::prepend(expr, inside);
        if !before.is_empty() {
            *expr = syntax::block(syntax::braces(vec![
                verbatim(before),
                Stmt::Expr(syntax::take(expr), None),
            ]));
        }
    }

    /// Whether it is a temporary that may take its type from the call, as in `query(&[&id, &name])`.
    fn may_be_coerced(&self, place: &Expr) -> bool {
        let program = &self.emitter.program;
        place::is_hold(program, place)
            && Use::of(syntax::arguments(place)[1]).is_none()
            && !Shape::of(program, place).is_closed()
    }

    /// An assignment would not pass that type on to the value.
    fn lent(&mut self, borrow: &syn::ExprReference) -> Expr {
        let [temporary, value] =
            [0, 1].map(|index| self.rewritten(syntax::arguments(&borrow.expr)[index].clone()));
        let lent = self.emitter.word(if borrow.mutability.is_some() {
            "lent_mut"
        } else {
            "lent"
        });
        let [second, any] = self.emitter.words(["second", "any"]);
        Expr::Verbatim(quote!(#lent(#value, #second(#temporary = #any(), &mut #temporary))))
    }

    /// Rewrites a place and leaves it one. Its temporary is stored by the expression around it.
    fn place(&mut self, expr: &mut Expr) {
        match syntax::bare_mut(expr) {
            Expr::Index(index) => {
                self.place(&mut index.expr);
                self.visit_expr_mut(&mut index.index);
            }
            Expr::Field(syn::ExprField { base, .. }) => self.place(base),
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => {
                self.place(&mut unary.expr)
            }
            Expr::Path(path) => self.visit_expr_path_mut(path),
            held if place::is_hold(&self.emitter.program, held) => {
                let [temporary, value] =
                    [0, 1].map(|index| self.rewritten(syntax::arguments(held)[index].clone()));
                self.stores
                    .push(Expr::Verbatim(quote!(#temporary = #value)));
                *held = temporary;
            }
            value => self.visit_expr_mut(value),
        }
    }
}

impl Spelling for Lifted<'_> {
    /// `let mut iterator = iterate(items);`
    fn together(&mut self, first: &Statement, second: &Statement) -> Option<Stmt> {
        let (&Statement::Declare(var), Statement::Plain(Stmt::Expr(start, _))) = (first, second)
        else {
            return None;
        };
        let is_start = matches!(
            self.emitter.program.marker(start).as_deref(),
            Some(Marker::Iterate)
        );
        let arguments = syntax::arguments(start);
        (is_start
            && Use::of(arguments[0])?.var == var
            && self.emitter.program[var].shape == Shape::Range
            && !query::contains(arguments[1], |part| {
                self.emitter.program.marker(part).is_some()
            }))
        .then(|| {
            let start = self.rewritten(start.clone());
            verbatim(quote!(let mut #start;))
        })
    }

    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        let (emitter, [any, drop]) = (self.emitter, self.emitter.words(["any", "drop"]));
        let is_ours =
            |var: &&Var| matches!(emitter.program[**var].role, Role::Temporary | Role::View);
        match statement {
            Statement::Proof(item @ Stmt::Item(_)) => {
                out.push(verbatim(emitter.without_self(item)))
            }
            Statement::Plain(stmt) | Statement::Proof(stmt) => {
                let mut stmt = stmt.clone();
                self.visit_stmt_mut(&mut stmt);
                out.extend(self.ahead());
                out.push(stmt);
                self.after_bindings(&statement.declares(), out);
            }
            Statement::Parameter(var)
                if !self.is_mutable(*var) && self.local(*var) == emitter.program[*var].ident => {}
            Statement::Parameter(var) => {
                let (pat, argument) = (self.binding(*var), &emitter.program[*var].ident);
                out.push(verbatim(quote!(let #pat = #argument;)));
            }
            Statement::Declare(var) if is_ours(&var) => {
                let (name, value) = (
                    self.local(*var),
                    (emitter.program[*var].role == Role::View).then(|| quote!(= #any())),
                );
                out.push(verbatim(quote!(let mut #name #value;)));
            }
            // The assignment ends every borrow, even of a temporary that is `Copy` or has been moved.
            Statement::End(vars) => {
                let names = vars
                    .iter()
                    .rev()
                    .filter(is_ours)
                    .filter(|&&var| emitter.program[var].shape != Shape::Range)
                    .map(|&var| self.local(var));
                out.extend(names.map(|name| verbatim(quote!(#name = #any(); #drop(#name);))));
            }
            Statement::Suspend(suspend) => self.suspend(suspend, out),
            _ => {}
        }
    }

    fn define(&mut self, var: Var, value: Expr, out: &mut Vec<Stmt>) {
        let (pat, written) = (
            self.binding(var),
            self.emitter.0.program[var].written_type.iter(),
        );
        out.push(syntax::local(
            syn::Pat::Verbatim(quote!(#pat #(: #written)*)),
            value,
        ));
    }

    fn ahead(&mut self) -> Vec<Stmt> {
        let stores = self.stores.drain(..).map(syntax::statement);
        self.ahead.drain(..).chain(stores).collect()
    }

    fn after_bindings(&mut self, vars: &[Var], out: &mut Vec<Stmt>) {
        let is_rebound = |var: &&Var| {
            self.emitter.proofs.made_mutable.contains(var) && !self.emitter.program[**var].deferred
        };
        out.extend(
            vars.iter()
                .filter(is_rebound)
                .map(|&var| self.local(var))
                .map(|name| verbatim(quote!(let mut #name = #name;))),
        );
    }

    fn loops(&self) -> Option<&HashMap<usize, LoopLabels>> {
        Some(&self.emitter.0.lifted.loops)
    }

    fn head(&mut self, choice: &mut Expr) {
        visit_mut::visit_expr_mut(self, choice);
    }

    /// For `table[at()] += next().await` the machine has both orders of the two sides, and lets their
    /// types choose. The check runs through one of them, and only infers types from the other.
    fn took_over(&mut self, nested: &Nested, out: &mut Vec<Stmt>) -> bool {
        let Construct::If {
            condition, then, ..
        } = &nested.construct
        else {
            return false;
        };
        let question = if let Expr::Unary(not) = condition {
            &not.expr
        } else {
            condition
        };
        let Some(&Marker::ValueComesFirst { is_again }) =
            self.emitter.program.marker(question).as_deref()
        else {
            return false;
        };
        let (statements, never) = (self.block(then), self.emitter.word("never"));
        out.push(verbatim(if is_again {
            quote!(if false { #never(); #(#statements)* })
        } else {
            quote!(#(#statements)*)
        }));
        true
    }
}

impl VisitMut for Lifted<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (plan, count) = (self.emitter.0, self.stores.len());
        if place::is_place(&plan.program, expr) {
            let root = Place::of(&plan.program, expr).map(|place| place.root);
            let (how, is_moved) = (
                root.and_then(|root| plan.usages.get(root))
                    .map(|usage| &usage.how),
                root.is_some_and(|root| plan.proofs.moves.contains(&root)),
            );
            self.place(expr);
            match how {
                _ if is_moved => *expr = plan.program.helper("moved", [syntax::take(expr)]),
                Some(How::Value) => {}
                _ => return,
            }
            return self.after_stores(count, expr);
        }
        match (plan.program.marker(expr).as_deref(), &mut *expr) {
            (Some(marker), Expr::Call(call)) => {
                *expr = self.marker(marker, std::mem::take(&mut call.args).into_iter().collect())
            }
            (_, Expr::Closure(_) | Expr::Async(_)) => self.closure(expr),
            (_, Expr::Call(call))
                if syntax::ident_of(&call.func) == Some(&self.emitter.word("nothing")) =>
            {
                *expr = plan.program.helper("any", [])
            }
            (_, Expr::Reference(borrow)) if self.may_be_coerced(&borrow.expr) => {
                *expr = self.lent(borrow)
            }
            // The `if` or the `let` around it stores its temporaries.
            (_, Expr::Let(_)) => return visit_mut::visit_expr_mut(self, expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        template::restore(expr);
        self.after_stores(count, expr);
    }

    fn visit_pat_ident_mut(&mut self, pat: &mut syn::PatIdent) {
        let var = Use::of_ident(&pat.ident).map(|mention| mention.var);
        if var.is_some_and(|var| {
            self.emitter.program[var].deferred && self.emitter.proofs.made_mutable.contains(&var)
        }) {
            pat.mutability.get_or_insert_default();
        }
        visit_mut::visit_pat_ident_mut(self, pat);
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if let Some(mention) = Use::of_ident(ident) {
            *ident = self.name(mention.var, self.emitter.program.span_of(mention));
        }
    }

    fn visit_expr_unsafe_mut(&mut self, inner: &mut syn::ExprUnsafe) {
        // The whole block is inside an `unsafe` of ours. With our span, rustc does not warn of this one.
        inner.unsafe_token = Default::default();
        visit_mut::visit_expr_unsafe_mut(self, inner);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
