//! The lifted function in safe code: the tree that the machine is printed from, with each variable
//! as a variable and each await as `.await`.
//!
//! Where the machine moves something, this moves it too. So a wrong guess of any pass is an error
//! that rustc finds here.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt};

use super::Emitter;
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{self, Assumption, Family, Known, Marker, Unknown};
use crate::ir::place::{self, Place};
use crate::ir::tree::{Construct, LoopLabels, Nested, Statement, Suspend};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, Var, query};
use crate::plan::{Handing, Way};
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
        let owned = emitter
            .proofs
            .lifted_decides
            .then(|| quote!(let _ = (#(&#arguments,)*);));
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

    fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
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
    fn releases(&self, slot: Var) -> TokenStream {
        let (emitter, [any, drop]) = (self.emitter, self.emitter.words(["any", "drop"]));
        let released = self
            .label_of
            .get(&slot)
            .and_then(|label| emitter.0.released.get(label))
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
        let (emitter, moved) = (self.emitter, self.emitter.word("moved"));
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
        let (taken, call) = (Vec::from_iter(taken), emitter.without_self(&unknown.call));
        let claims = self.claims_of(suspend.slot);
        out.push(self.own(verbatim(
            quote!(#releases #claims #(#taken = #moved(#taken);)*),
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

    fn marker(&mut self, marker: &Marker, arguments: Vec<Expr>) -> Expr {
        let emitter = self.emitter;
        if let Marker::Known(known) = marker {
            return self.known(known, arguments);
        }
        self.has_pointers |= matches!(marker, Marker::Order);
        self.differs |= !matches!(
            marker,
            Marker::Moved | Marker::Iterate | Marker::Next | Marker::Never
        );
        match marker {
            // The source holds the receiver's borrow from here on, as the machine does.
            Marker::BeginCall(_) => return syn::parse_quote!(()),
            Marker::FinishCall(call) => {
                return self.call(Call {
                    arguments: arguments[1..].to_vec(),
                    ..(**call).clone()
                });
            }
            Marker::Outcome(_) => {
                if let Some(call) =
                    Use::of(&arguments[0]).and_then(|ended| self.deferred.remove(&ended.var))
                {
                    return Expr::Verbatim(call);
                }
            }
            _ => {}
        }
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
            Marker::Moved | Marker::Outcome(_) => return emitter.program.helper("moved", [next()]),
            Marker::Assumed(assumption) => return assumed(emitter, assumption, next()),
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
        if matches!(known.family, Family::Panic | Family::Bail)
            && self.emitter.proofs.doubts_divergence
            && known.lifted == 0
        {
            let call = template::known(known, &arguments);
            return program.helper("diverges", [Expr::Verbatim(quote!({ #call; }))]);
        }
        if known.is_log_line {
            // If the macro is no log line after all and hides a `let`, this does not parse.
            let call = template::known(known, &arguments);
            return Expr::Verbatim(quote!(() = #call));
        }
        let Some(last) = known
            .lifted
            .checked_sub(1)
            .filter(|_| !matches!(known.family, Family::Pin | Family::Ensure))
        else {
            return template::known(known, &arguments);
        };
        self.count += 1;
        self.differs = true;
        let evaluated = syntax::path(format_ident!(
            "{}_{}",
            self.emitter.word("evaluated"),
            self.count
        ));
        self.ahead.push(verbatim(quote!(let #evaluated;)));
        arguments[last] = program.helper(
            "first",
            [
                syntax::take(&mut arguments[last]),
                Expr::Verbatim(quote!(#evaluated = ())),
            ],
        );
        let mut call = template::known(known, &arguments);
        if matches!(known.family, Family::Panic | Family::Bail) {
            call = program.helper("diverges", [Expr::Verbatim(quote!({ #call; }))]);
        }
        program.helper("first", [call, evaluated])
    }

    fn closure(&mut self, expr: &mut Expr) {
        let (emitter, [moved, unchanged, never]) = (
            self.emitter,
            self.emitter.words(["moved", "unchanged", "never"]),
        );
        let plan = emitter.0.captures.of(expr, 0).filter(|_| self.depth == 0);
        let (mut before, mut inside) = (TokenStream::new(), TokenStream::new());
        for closure in plan.iter() {
            before.extend(
                closure
                    .those(&Way::Inherited)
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

    /// Gives an await of the source its claims, or a `for` loop a name for the iterator that they borrow.
    fn claim_in_source(&mut self, expr: &mut Expr) {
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
        let (typed, mutable) = (
            quote!(#second(#temporary = #any(), &raw mut #temporary)),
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
        let (emitter, [any, drop]) = (self.emitter, self.emitter.words(["any", "drop"]));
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
                    (emitter.program[*var].role == Role::View).then(|| quote!(= #any())),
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
                out.extend(names.map(|name| verbatim(quote!(#name = #any(); #drop(#name);))));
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

/// The value, in a form that compiles only if the assumption holds.
fn assumed(emitter: Emitter, assumption: &Assumption, value: Expr) -> Expr {
    let [it, ty, never] = emitter.words(["it", "Type", "never"]);
    match assumption {
        Assumption::Consumed => emitter.program.helper("consumed", [value]),
        // A function or a constant cannot stand in a pattern.
        Assumption::Constructor(path) => {
            let test = Expr::Verbatim(quote!(|#it| if let #path(..) = #it {}));
            emitter.program.helper("taken_apart", [value, test])
        }
        Assumption::TakenApart { enums, .. } if enums.is_empty() => {
            emitter.program.helper("moved", [value])
        }
        Assumption::TakenApart { enums, .. } => {
            let test = quote!(|#it| match #it { #(#enums => #ty::of(&#it).has_no_destructor(),)* _ => #never() });
            emitter
                .program
                .helper("taken_apart", [value, Expr::Verbatim(test)])
        }
    }
}
