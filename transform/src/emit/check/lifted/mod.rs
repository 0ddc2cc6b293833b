//! The lifted function in safe code: the tree that the machine is printed from, with each variable
//! as a variable and each await as `.await`.
//!
//! Where the machine moves something, this moves it too. So a wrong guess of any pass is an error
//! that rustc finds here.

mod closure;
mod markers;
mod suspension;

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt};

use super::Emitter;
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{self, Marker};
use crate::ir::place::{self, Place};
use crate::ir::tree::{Construct, LoopLabels, Nested, Statement};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, Var, query};
use crate::syntax::call::Call;
use crate::syntax::{self, verbatim};

pub struct Lifted<'a> {
    pub(super) emitter: Emitter<'a>,
    /// It prints the resolved source, and not the lowered tree.
    is_as_written: bool,
    /// It has printed a step that the source does not have.
    pub(super) differs: bool,
    /// How many of the user's closures are open.
    depth: usize,
    /// The assignments of the temporaries that the current expression has as places.
    stores: Vec<Expr>,
    /// Declarations that the current statement needs.
    ahead: Vec<Stmt>,
    /// Those that the current closure, or else the function, needs.
    pub(super) types: TokenStream,
    /// How many names it has made up.
    pub(super) count: usize,
    /// It has the raw pointer that stands for the left side of a `+=`.
    has_pointers: bool,
    /// The macros that it prints where their values are used, by the variables for those.
    deferred: HashMap<Var, TokenStream>,
    /// By the future or the macro that each waits for.
    pub(super) label_of: HashMap<Var, usize>,
    /// The last use of each variable.
    pub(super) used: HashMap<Var, Use>,
    pub(super) claimed: HashSet<Var>,
    /// The mentions before this one stand in front of an await that has been printed.
    passed: usize,
}

impl<'a> Lifted<'a> {
    fn new(emitter: Emitter<'a>, is_as_written: bool) -> Lifted<'a> {
        let awaits = emitter.arms.iter().filter_map(|arm| arm.from.as_ref());
        let mut uses = Vec::from_iter(emitter.usages.all().map(|usage| usage.place.root));
        uses.sort();
        Lifted {
            label_of: awaits.map(|from| (from.slot, from.label)).collect(),
            used: uses
                .into_iter()
                .map(|mention| (mention.var, mention))
                .collect(),
            emitter,
            is_as_written,
            differs: false,
            depth: 0,
            stores: Vec::new(),
            ahead: Vec::new(),
            types: TokenStream::new(),
            count: 0,
            has_pointers: false,
            deferred: HashMap::new(),
            claimed: HashSet::new(),
            passed: 0,
        }
    }

    /// Its `async` block, and whether that does anything but what the source spells out.
    pub(super) fn function(emitter: Emitter<'a>) -> (TokenStream, bool) {
        let mut printer = Lifted::new(emitter, false);
        let (statements, typed) = (
            printer.body(&emitter.lifted.root),
            emitter.typed_return(Body::Lifted),
        );
        let returns = matches!(statements.last(), Some(Stmt::Expr(Expr::Return(_), _)));
        let (end, types) = (
            (!returns).then(|| emitter.program.helper("never", [])),
            printer.types,
        );
        let arguments = emitter
            .function
            .parameters
            .iter()
            .map(|parameter| &parameter.name);
        // The block owns each argument whole, as the function does, and not only what a pattern binds.
        let owned =
            (!emitter.function.parameters.is_empty()).then(|| quote!(let _ = (#(&#arguments,)*);));
        let block = quote!(async move { #owned #typed #types #(#statements)* #end });
        // Lowering has opened any `unsafe` block that awaits.
        match printer.has_pointers || emitter.program.names.is_written("unsafe") {
            true => (quote!(unsafe { #block }), printer.differs),
            false => (block, printer.differs),
        }
    }

    /// The same function where it does not differ: the source, with the claims and the questions.
    pub(super) fn as_written(emitter: Emitter<'a>) -> syn::Block {
        let (mut printer, mut body) = (Lifted::new(emitter, true), emitter.written.clone());
        printer.visit_block_mut(&mut body);
        body.stmts.splice(
            ..0,
            (!printer.types.is_empty()).then(|| verbatim(printer.types)),
        );
        body
    }

    pub(super) fn name(&self, var: Var, span: proc_macro2::Span) -> Ident {
        let (variable, mut name) = (
            &self.emitter.program[var],
            self.emitter.program[var].ident.clone(),
        );
        name.set_span(span);
        match self.is_as_written && variable.is_named()
            || self.emitter.in_tokens.contains(&var) && name != "self"
        {
            true => name,
            false => self.emitter.naming.at(var, span),
        }
    }

    /// A step that the source does not have.
    fn own<T>(&mut self, step: T) -> T {
        self.differs = true;
        step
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
        let [second, boxed] = self.emitter.words(["second", "boxed"]);
        let (typed, mutable) = (
            quote!(#second(#temporary = *#boxed(), &raw mut #temporary)),
            borrow.mutability,
        );
        Expr::Verbatim(quote!(#lent(#value, #typed, &#mutable #temporary)))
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
            Expr::Path(path) => {
                // A tail may have an attribute, but not the value of a `return`.
                path.attrs
                    .retain(|it| self.is_as_written || !it.path().is_ident("allow"));
                // A `const` with a destructor is a temporary, which is gone after this `let`.
                if marker::take_lasting(path) {
                    let [it, moved] = self.emitter.words(["it", "moved"]);
                    let proof = self.own(Expr::Verbatim(
                        quote!({ let #it = #moved(&#path); #moved(#it); }),
                    ));
                    self.stores.push(proof);
                }
                self.visit_expr_path_mut(path)
            }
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
        let (emitter, [boxed, drop]) = (self.emitter, self.emitter.words(["boxed", "drop"]));
        let is_ours = |var: &&Var| {
            matches!(
                emitter.program[**var].role,
                Role::Temporary | Role::Iterator | Role::View
            )
        };
        match statement {
            Statement::Proof(item @ Stmt::Item(_)) => {
                out.push(self.own(verbatim(emitter.without_self(item))))
            }
            Statement::Plain(stmt) | Statement::Proof(stmt) => {
                self.differs |= statement
                    .declares()
                    .iter()
                    .any(|&var| !emitter.program[var].is_named());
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
                    (emitter.program[*var].role == Role::View).then(|| quote!(= *#boxed())),
                );
                self.differs |= emitter.program[*var].role != Role::Iterator;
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
                out.extend(names.map(|name| verbatim(quote!(#name = *#boxed(); #drop(#name);))));
            }
            Statement::Suspend(suspend) => self.suspend(suspend, out),
            Statement::Label(draft) => {
                let label = emitter
                    .labels
                    .iter()
                    .position(|label| label.draft == *draft);
                let claims = label
                    .map(|label| self.claims(label))
                    .filter(|claims| !claims.is_empty());
                out.extend(claims.map(|claims| self.own(verbatim(claims))));
            }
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
                _ if is_moved => {
                    *expr = self.own(plan.program.helper("moved", [syntax::take(expr)]))
                }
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
            (
                _,
                Expr::Call(syn::ExprCall { attrs, .. })
                | Expr::MethodCall(syn::ExprMethodCall { attrs, .. }),
            ) => {
                let written = std::mem::take(attrs);
                *expr =
                    Call::of(syntax::take(expr)).map_or_else(|other| other, |call| self.call(call));
                if let Expr::Call(syn::ExprCall { attrs, .. })
                | Expr::MethodCall(syn::ExprMethodCall { attrs, .. }) = expr
                {
                    *attrs = written;
                }
            }
            (_, Expr::Await(_) | Expr::ForLoop(_)) if self.is_as_written && self.depth == 0 => {
                self.claim_in_source(expr)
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
        let is_mutable = |var: Var| {
            self.emitter.program[var].mutable
                || self.emitter.program[var].deferred && self.is_mutable(var)
        };
        if !self.is_as_written && var.is_some_and(is_mutable) {
            pat.mutability.get_or_insert_default();
        }
        visit_mut::visit_pat_ident_mut(self, pat);
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if let Some(mention) = Use::of_ident(ident) {
            // In `swap(&mut v, next().await)` the source borrows `v` before the await, and the machine after it.
            let is_put_off = |usage: &Usage| {
                mention.id < self.passed
                    && !usage.only_reads()
                    && !matches!(usage.how, How::Assigned)
            };
            self.differs |= self.claimed.contains(&mention.var)
                && self.emitter.usages.get(mention).is_some_and(is_put_off);
            *ident = self.name(mention.var, self.emitter.program.span_of(mention));
        }
    }

    fn visit_expr_unsafe_mut(&mut self, inner: &mut syn::ExprUnsafe) {
        // The whole block is inside an `unsafe` of ours. With our span, rustc does not warn of this one.
        if !self.is_as_written {
            inner.unsafe_token = Default::default();
        }
        visit_mut::visit_expr_unsafe_mut(self, inner);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        syntax::shorten(field);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
