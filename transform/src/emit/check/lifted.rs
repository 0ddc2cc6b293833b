//! The lifted function in safe code: the tree that the machine is printed from, with each variable
//! as a variable and each await as `.await`.
//!
//! Where the machine moves something, this moves it too. So a wrong guess of any pass is an error
//! that rustc finds here.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt};

use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker;
use crate::ir::place::{self, Place};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var};
use crate::plan::{Plan, facts::is_shadowed};
use crate::syntax::call::Call;
use crate::syntax::{self, verbatim};
use Purpose::AsWritten;

/// What a copy of the function is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The check, with the steps of the lowered tree.
    Steps,
    /// The check, where the resolved source has the same steps.
    AsWritten,
    /// Only to infer types, so it leaves out the questions. The frame's types are not known yet.
    Types,
}

pub struct Lifted<'a> {
    pub plan: &'a Plan,
    pub purpose: Purpose,
    /// It has printed a step that the source does not have.
    pub differs: bool,
    /// How many of the user's closures are open.
    pub depth: usize,
    /// The assignments of the temporaries that the current expression has as places.
    pub stores: Vec<Expr>,
    /// Declarations that the current statement needs.
    pub ahead: Vec<Stmt>,
    /// Those that the current closure, or else the function, needs.
    pub types: TokenStream,
    /// It needs `stays` too.
    pub needs_stays: bool,
    /// How many names it has made up.
    pub count: usize,
    /// The macros that it prints where their values are used, by the variables for those.
    pub deferred: HashMap<Var, TokenStream>,
    /// By the future or the macro that each waits for.
    pub label_of: HashMap<Var, usize>,
    /// The last use of each variable.
    pub used: HashMap<Var, Use>,
    pub claimed: HashSet<Var>,
    /// The closures that `after_closures` has asked about, by a mention in each.
    pub followed: HashSet<Use>,
    /// The mentions before this one stand in front of an await that has been printed.
    pub passed: usize,
}

impl<'a> Lifted<'a> {
    fn new(plan: &'a Plan, purpose: Purpose) -> Lifted<'a> {
        let mut uses = Vec::from_iter(plan.usages.all().map(|usage| usage.place.root));
        uses.sort();
        Lifted {
            plan,
            purpose,
            differs: false,
            depth: 0,
            stores: Vec::new(),
            ahead: Vec::new(),
            types: TokenStream::new(),
            needs_stays: false,
            count: 0,
            deferred: HashMap::new(),
            label_of: plan.suspensions().map(|it| (it.slot, it.label)).collect(),
            used: uses.into_iter().map(|it| (it.var, it)).collect(),
            claimed: HashSet::new(),
            followed: HashSet::new(),
            passed: 0,
        }
    }

    /// Its `async` block, and whether that does anything but what the source spells out.
    pub fn function(plan: &'a Plan, purpose: Purpose) -> (TokenStream, bool) {
        let mut printer = Lifted::new(plan, purpose);
        let (statements, typed) = (printer.body(&plan.lifted.root), Body::Lifted.typed(plan));
        let returns = matches!(statements.last(), Some(Stmt::Expr(Expr::Return(_), _)));
        let (end, types) = (
            (!returns).then(|| plan.helper("never", [])),
            printer.declarations(),
        );
        // The block owns each argument whole, as the function does, and not only what a pattern
        // binds.
        let arguments = plan.function.parameters.iter().map(|it| &it.name);
        let owned = (arguments.len() > 0).then(|| quote!(let _ = (#(&#arguments,)*);));
        // After `never()`, rustc infers types but checks no borrows.
        let dead_end = (purpose == Purpose::Types)
            .then(|| plan.word("never"))
            .into_iter();
        let block =
            quote!(async move { #(#dead_end();)* #owned #typed #types #(#statements)* #end });
        let block = match &plan.proofs.probes.declarations {
            Some([names, _]) => quote!({ #names #block }),
            None => block,
        };
        // Lowering has opened any `unsafe` block that awaits.
        let opened = (plan.program.names.is_written("unsafe")).then(|| quote!(unsafe { #block }));
        (opened.unwrap_or(block), printer.differs)
    }

    /// The same function where it does not differ: the source, with the claims and the questions.
    pub(super) fn as_written(plan: &Plan) -> syn::Block {
        let (mut printer, mut body) = (Lifted::new(plan, AsWritten), plan.written.clone());
        printer.visit_block_mut(&mut body);
        body.stmts.insert(0, verbatim(printer.declarations()));
        body
    }

    pub fn name(&self, var: Var, span: Span) -> Ident {
        let (plan, mut name) = (self.plan, self.plan[var].ident.clone());
        name.set_span(span);
        let is_in_tokens = plan.in_tokens.contains(&var) && name != "self";
        match is_in_tokens || self.purpose == AsWritten && plan[var].is_named() {
            true => name,
            false => plan.naming.at(var, span),
        }
    }

    pub fn local(&self, var: Var) -> Ident {
        self.name(var, self.plan[var].ident.span())
    }

    /// `&name` at a label, where the source has no such borrow.
    pub fn borrow(&mut self, var: Var, label: usize) -> TokenStream {
        let (plan, ident, last_use) = (self.plan, &self.plan[var].ident, self.used.get(&var));
        // The source has no name for it, or the borrow would keep rustc from calling it unused.
        let is_unused =
            last_use.is_none() && !ident.to_string().starts_with('_') && ident != "self";
        let is_shadowed = is_shadowed(&plan.program, &plan.scopes[label], var);
        let is_unnamed = !plan[var].is_named() || is_unused || is_shadowed;
        self.differs |= is_unnamed && plan[var].role != Role::Iterator;
        // If the user reads a value after moving it, the error belongs at that read.
        let span = last_use.map_or(ident.span(), |&it| plan.program.span_of(it));
        let name = self.name(var, ident.span().located_at(span));
        let sign = syntax::located(quote!(&), span);
        quote!(#sign #name)
    }

    /// Whether this copy has the questions for rustc.
    pub fn asks(&self) -> bool {
        self.purpose != Purpose::Types
    }

    /// A step that the source does not have.
    pub fn own<T>(&mut self, step: T) -> T {
        self.differs = true;
        step
    }

    pub(super) fn is_mutable(&self, var: Var) -> bool {
        self.plan[var].mutable || self.plan.proofs.made_mutable.contains(&var)
    }

    /// The place of the variable at this mention.
    pub fn place_of(&self, mention: Use) -> Expr {
        let (plan, span) = (self.plan, self.plan.program.span_of(mention));
        let name = self.name(mention.var, span);
        match plan[mention.var].may_be_place
            && !plan.usages.get(mention).is_some_and(Usage::is_store)
        {
            _ if plan[mention.var].role == Role::View => syn::parse_quote!((*#name)),
            true => syn::parse_quote_spanned!(span=> (*#name)),
            false => syntax::path(name),
        }
    }

    /// The temporary and the value of a marker that stores one in the other.
    fn held(&mut self, hold: &Expr) -> (Option<Ident>, Expr) {
        let operands = syntax::arguments(hold);
        let temporary = Use::of(operands[0]).map(|it| self.local(it.var));
        (temporary, self.rewritten(operands[1].clone()))
    }

    /// `&value`, which a call of ours around the value must not coerce.
    fn borrowed(&mut self, value: &mut Expr) {
        self.visit_expr_mut(value);
        let is_ours = match syntax::bare(value) {
            Expr::Call(call) => self
                .plan
                .words(["first", "second", "reference"])
                .iter()
                .any(|it| syntax::ident_of(&call.func) == Some(it)),
            Expr::MethodCall(call) => {
                matches!(*call.receiver, Expr::Verbatim(_)) && call.method == "is"
            }
            _ => false,
        };
        if is_ours {
            *value = self.plan.helper("as_is", [syntax::take(value)]);
        }
    }

    /// `&[a, b]` as a temporary. An assignment would not pass the expected type on to `a` and `b`.
    fn lent(&mut self, borrow: &syn::ExprReference) -> Expr {
        let ((temporary, value), mutable) = (self.held(&borrow.expr), borrow.mutability);
        let lent = mutable.map_or("lent", |_| "lent_mut");
        let [lent, second, boxed] = self.plan.words([lent, "second", "boxed"]);
        let typed = quote!(#second(#temporary = *#boxed(), &raw mut #temporary));
        Expr::Verbatim(quote!(#lent(#value, #typed, &#mutable #temporary)))
    }

    /// Rewrites a place and leaves it one. Its temporary is stored by the expression around it.
    fn place(&mut self, expr: &mut Expr) {
        match syntax::bare_mut(expr) {
            Expr::Index(index) => {
                self.place(&mut index.expr);
                self.visit_expr_mut(&mut index.index);
            }
            Expr::Field(field) => self.place(&mut field.base),
            Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => self.place(&mut it.expr),
            name if Use::of(name).is_some_and(|it| {
                self.plan[it.var].may_be_place || self.plan[it.var].role == Role::View
            }) =>
            {
                *name = self.place_of(Use::of(name).expect("it is a mention"));
            }
            Expr::Path(path) => {
                // A `const` with a destructor is a temporary, which is gone after this `let`.
                if marker::take_lasting(path) {
                    let [it, moved] = self.plan.words(["it", "moved"]);
                    let proof = self.own(quote!({ let #it = #moved(&#path); #moved(#it); }));
                    self.stores.push(Expr::Verbatim(proof));
                }
                self.visit_expr_path_mut(path);
            }
            hold if place::is_hold(&self.plan.program, hold) => {
                let (temporary, value) = self.held(hold);
                let store = quote!(#temporary = #value);
                self.stores.push(Expr::Verbatim(store));
                *hold = self.rewritten(syntax::arguments(hold)[0].clone());
            }
            value => self.visit_expr_mut(value),
        }
    }
}

impl VisitMut for Lifted<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (plan, count) = (self.plan, self.stores.len());
        let calls =
            |call: &syn::ExprCall, name| syntax::ident_of(&call.func) == Some(&plan.word(name));
        let (is_place, after) = (
            place::is_place(&plan.program, expr),
            self.after_closures(expr),
        );
        match (plan.program.marker(expr).as_deref(), &mut *expr) {
            _ if is_place => {
                let root = Place::of(&plan.program, expr).map(|place| place.root);
                self.place(expr);
                if root.is_some_and(|root| plan.guesses_move(root)) {
                    // Where a `&mut` is expected, `moved(place)` would only reborrow it.
                    *expr = self.own(syntax::fill(
                        syn::parse_quote!((_,).0),
                        [syntax::take(expr)],
                    ));
                } else if root.is_some_and(|root| plan.is_used_up(root)) {
                    // rustc would take `output` in `let (a, b) = output;` to borrow until its scope ends.
                    *expr = plan.helper("moved", [syntax::take(expr)]);
                } else if !root.is_some_and(|root| plan.usages.is_value(root)) {
                    return;
                }
            }
            (Some(marker), Expr::Call(call)) => {
                *expr = self.marker(marker, std::mem::take(&mut call.args).into_iter().collect());
            }
            (_, Expr::Closure(_) | Expr::Async(_)) => self.closure(expr),
            (_, Expr::Assign(it)) => self.assignment(it),
            (_, Expr::Call(call)) if calls(call, "nothing") || calls(call, "no_tail") => {
                *expr = plan.helper("any", [])
            }
            (_, Expr::Call(it)) if calls(it, "left_side") => {
                if let Expr::Reference(borrow) = syntax::take(&mut it.args[0]) {
                    *expr = self.left_side(*borrow.expr);
                }
            }
            (_, Expr::Reference(it)) if plan.has_coerced_parts(&it.expr) => *expr = self.lent(it),
            (_, Expr::Reference(it)) => self.borrowed(&mut it.expr),
            (_, Expr::Call(_) | Expr::MethodCall(_)) => {
                let call = Call::take(expr).expect("it is a call");
                // The `by_ref` of an iterator or a reader gives no temporary to keep.
                let is_guessed = call.name().is_some_and(|it| it == "by_ref") && self.depth == 0;
                *expr = self.call(call, false);
                if is_guessed {
                    *expr = plan.helper("reference", [syntax::take(expr)]);
                }
            }
            (_, Expr::Await(_) | Expr::ForLoop(_))
                if self.purpose == AsWritten && self.depth == 0 =>
            {
                self.claim_in_source(expr);
            }
            // The `if` or the `let` around it stores its temporaries.
            (_, Expr::Let(_)) => return visit_mut::visit_expr_mut(self, expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if !is_place {
            template::restore(expr);
        }
        if let Some(after) = after {
            *expr = plan.helper("first", [syntax::take(expr), after]);
        }
        // `second(temporary = value, expr)`, for each temporary that it has as a place.
        for store in self.stores.split_off(count).into_iter().rev() {
            *expr = plan.helper("second", [store, syntax::take(expr)]);
        }
    }

    /// A tail may have an attribute, as in `{ #[allow(deprecated)] old() }`, but the value of a `return`
    /// may not.
    fn visit_expr_return_mut(&mut self, jump: &mut syn::ExprReturn) {
        visit_mut::visit_expr_return_mut(self, jump);
        (jump.expr.as_deref_mut().and_then(syntax::attributes)).map(Vec::clear);
    }

    /// The machine takes `Empty` for a constant or a variant. Unlike that, `Empty::<>` cannot be a binding.
    fn visit_pat_mut(&mut self, pat: &mut syn::Pat) {
        match pat {
            syn::Pat::Ident(syn::PatIdent { ident, .. })
                if Use::of_ident(ident).is_none()
                    && syntax::is_capitalised(ident)
                    && ident != "None" =>
            {
                *pat = syn::parse_quote_spanned!(ident.span()=> #ident::<>);
            }
            _ => visit_mut::visit_pat_mut(self, pat),
        }
    }

    fn visit_pat_ident_mut(&mut self, pat: &mut syn::PatIdent) {
        if let Some(Use { var, .. }) =
            Use::of_ident(&pat.ident).filter(|_| self.purpose != AsWritten)
            && (self.plan[var].mutable || self.plan[var].deferred && self.is_mutable(var))
        {
            pat.mutability.get_or_insert_default();
        }
        visit_mut::visit_pat_ident_mut(self, pat);
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        let Some(mention) = Use::of_ident(ident) else {
            return;
        };
        // In `swap(&mut v, next().await)` the source borrows `v` before the await, and the machine
        // after it.
        let is_put_off = mention.id < self.passed && self.claimed.contains(&mention.var);
        let may_change = |usage: &Usage| !usage.only_reads() && !matches!(usage.how, How::Assigned);
        self.differs |= is_put_off && self.plan.usages.get(mention).is_some_and(may_change);
        *ident = self.name(mention.var, self.plan.program.span_of(mention));
    }

    fn visit_expr_unsafe_mut(&mut self, inner: &mut syn::ExprUnsafe) {
        // The whole block is inside an `unsafe` of ours. With our span, rustc does not warn of this
        // one.
        if self.purpose != AsWritten {
            inner.unsafe_token = Default::default();
        }
        visit_mut::visit_expr_unsafe_mut(self, inner);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        syntax::shorten(field);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        if let Some(probe) = (self.plan.proofs.probes.imports).get(&quote!(#item).to_string())
            && !probe.is_empty()
        {
            *item = syn::Item::Verbatim(quote!(#item #probe));
        }
    }
}
