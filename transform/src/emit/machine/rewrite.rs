//! Rewrites the user's code for its place in the machine, and changes as little as it can.
//!
//! A variable gets its name back, or becomes its place in the frame. `return` gives `Done`.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, parse_quote};

use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Path, Place};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var, pattern};
use crate::plan::script::{Reached, Script};
use crate::plan::{Action, Mode, Plan, Returning};
use crate::syntax;

pub struct Rewriter<'a> {
    pub plan: &'a Plan,
    pub script: &'a Script,
    /// The variables that this code does not reach as their mode says.
    access: HashMap<Var, Access>,
    /// The fields that the closure around this code has under names of their own.
    pub fields: Vec<(Var, &'a Path, TokenStream)>,
    /// The receivers that it must own, though it is not `move`.
    pub owned: Vec<Var>,
    /// How many closures and `async` blocks of the user's are open.
    pub depth: usize,
    /// How many levels deep `cargo expand` prints the current statement.
    pub indents: usize,
    /// The next guard is this arm's first, and gets a comment.
    pub explains_guard: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It is a variable here too.
    Direct,
    Frame,
    /// Its name stands for a reference to it, or for a `Box`.
    Reference,
    /// Its name stands for a reference to an `Alias` of it.
    Alias,
    /// Its name stands for its slot.
    Slot,
}

impl<'a> Rewriter<'a> {
    pub fn new(plan: &'a Plan, label: usize) -> Rewriter<'a> {
        Rewriter {
            plan,
            script: &plan.scripts.arms[label],
            access: HashMap::new(),
            fields: Vec::new(),
            owned: Vec::new(),
            depth: 0,
            indents: 5,
            explains_guard: true,
        }
    }

    pub fn access(&self, var: Var) -> Access {
        match self.access.get(&var) {
            Some(access) => *access,
            None if self.plan.mode(var) == Mode::InPlace => Access::Frame,
            None => Access::Direct,
        }
    }

    pub fn with_access<R>(
        &mut self,
        changes: Vec<(Var, Access)>,
        inside: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outside = self.access.clone();
        self.access.extend(changes);
        let result = inside(self);
        self.access = outside;
        result
    }

    /// Inside a closure no use has an action: what moves has moved when the closure was made.
    fn action(&self, mention: Use) -> Option<&'a Action> {
        let applies = self.depth == 0 && self.access(mention.var) != Access::Direct;
        self.plan.actions.get(&mention).filter(|_| applies)
    }

    pub fn action_at(&self, place: &Expr) -> Option<(Place, &'a Action)> {
        let place = Place::of(&self.plan.program, place)?;
        self.action(place.root).map(|action| (place, action))
    }

    fn name(&self, mention: Use) -> Ident {
        let span = self.plan.program.span_of(mention);
        self.plan.naming.at(mention.var, span)
    }

    pub fn slot_of(&self, mention: Use) -> TokenStream {
        match self.access(mention.var) {
            Access::Slot => self.name(mention).into_token_stream(),
            _ => self.plan.slot(mention.var),
        }
    }

    /// The slot at the root of a place, once a temporary there has been filled. The place then
    /// starts at that.
    pub fn slot(&mut self, place: &mut Expr, root: Use) -> TokenStream {
        let slot = self.slot_of(root);
        match self.held_value(place::root_mut(place)) {
            Some(value) => quote!(#slot.hold(#value)),
            None => slot,
        }
    }

    pub fn held_value(&mut self, root: &mut Expr) -> Option<Expr> {
        let Expr::Call(hold) = root else { return None };
        let value = self.rewritten(syntax::take(&mut hold.args[1]));
        *root = syntax::take(&mut hold.args[0]);
        Some(value)
    }

    /// What a `*` in front of makes the variable's place.
    pub fn address(&self, mention: Use) -> TokenStream {
        let (plan, slot, name) = (self.plan, self.slot_of(mention), self.name(mention));
        // `let _ = x;` and `x = 1;` need no value.
        let binds_nothing = |pat| pattern::bindings(pat).is_empty();
        let may_be_empty = |usage: &'a Usage| match &usage.how {
            How::Matched { patterns, .. } => patterns.iter().all(binds_nothing),
            _ => usage.is_store(),
        };
        let pointer = match plan[mention.var].role {
            _ if self.access(mention.var) == Access::Reference => return quote!(#name),
            _ if self.access(mention.var) == Access::Alias => return quote!(*#name),
            _ if plan.scripts.reached.contains_key(&mention) => return quote!(#name),
            Role::View => return quote!(#slot.binding()),
            _ if plan.usages.get(mention).is_none_or(may_be_empty) => quote!(#slot.in_place()),
            _ => quote!(#slot.pointer()),
        };
        syntax::located(pointer, name.span())
    }

    /// `let store = frame.store.pointer();` for a receiver that has no name yet, which gives it one.
    pub fn name_receiver(&self, source: &Expr, rewritten: &mut Expr) -> Option<TokenStream> {
        let (Expr::MethodCall(source), Expr::MethodCall(call)) = (source, rewritten) else {
            return None;
        };
        let (plan, root) = (self.plan, Use::of(place::root(&source.receiver))?);
        let is_place = self.access(root.var) == Access::Frame && self.action(root).is_none();
        let may_be_named = plan[root.var].is_named() && !plan.leftovers.contains(&root.var);
        (is_place && may_be_named && !plan.scripts.reached.contains_key(&root)).then(|| {
            let (name, pointer) = (self.name(root), place::root_mut(&mut call.receiver));
            let pointer = std::mem::replace(pointer, syntax::path(name.clone()));
            quote!(let #name = #pointer;)
        })
    }

    /// A variable or a temporary that is in the frame.
    fn root(&mut self, expr: &mut Expr, root: Use) -> Expr {
        let is_lent = self.plan.scripts.reached.get(&root) == Some(&Reached::Reference);
        let method = match self.action(root) {
            Some(Action::Take) => quote!(take),
            Some(Action::CopyOrTake) => quote!(copy_or_take),
            _ if is_lent => return syntax::path(self.name(root)),
            _ => {
                let (slot, value) = (self.slot_of(root), self.held_value(expr));
                let pointer = value.map_or_else(|| self.address(root), |it| quote!(#slot.put(#it)));
                return self.behind(pointer, root);
            }
        };
        let slot = self.slot(expr, root);
        // A trace finds the line of `return Done(frame.rows.take())` by this span.
        let method = syntax::located(method, self.plan.program.span_of(root));
        Expr::Verbatim(quote!(#slot.#method()))
    }

    /// With the user's span on the `*`, an error or a panic here names the user's line.
    fn behind(&self, pointer: TokenStream, mention: Use) -> Expr {
        let star = syn::Token![*](self.plan.program.span_of(mention));
        syntax::fill(parse_quote!(#star _), [Expr::Verbatim(pointer)])
    }

    /// What replaces the expression, unless only its parts change.
    fn replacement(&mut self, expr: &mut Expr) -> Option<Expr> {
        let program = &self.plan.program;
        if let Some(marker) = program
            .marker(expr)
            .filter(|it| !matches!(**it, Marker::Hold))
        {
            let arguments = syntax::arguments(expr).into_iter().cloned();
            return Some(self.marker(&marker, arguments.collect()));
        }
        match (Place::of(program, expr), &mut *expr) {
            (Some(Place { root, .. }), Expr::Path(_) | Expr::Call(_)) => {
                (self.access(root.var) != Access::Direct).then(|| self.root(expr, root))
            }
            (Some(place), Expr::Field(_) | Expr::Unary(_)) => {
                let mut fields = self.fields.iter().filter(|_| !place.indexed);
                match fields.find(|it| it.0 == place.root.var && *it.1 == place.path) {
                    Some((.., name)) => Some(self.behind(name.clone(), place.root)),
                    None => self.part(expr),
                }
            }
            (_, Expr::Reference(borrow)) if self.plan.has_coerced_parts(&borrow.expr) => {
                let slot = self.slot_of(Place::of(program, &borrow.expr)?.root);
                let lend = borrow.mutability.map_or(quote!(lend), |_| quote!(lend_mut));
                let value = self.held_value(&mut borrow.expr);
                Some(Expr::Verbatim(quote!(#slot.#lend(#value))))
            }
            (_, Expr::Reference(borrow)) => {
                let both_ways = self.last_call(syntax::bare_mut(&mut borrow.expr))?;
                *borrow.expr = self.plan.helper("as_is", [both_ways]);
                Some(syntax::take(expr))
            }
            (_, Expr::Assign(assignment)) => self.assignment(assignment),
            (_, Expr::MethodCall(call)) if program.marks(&call.receiver, Marker::is_taken) => {
                self.on_taken(expr)
            }
            (_, Expr::MethodCall(_) | Expr::Call(_)) => self.last_call(expr),
            (_, Expr::Struct(literal)) => self.update(literal),
            (_, Expr::Closure(_) | Expr::Async(_)) => Some(self.closure(syntax::take(expr))),
            // rustc says of the source that this is a mistake, and the machine does not repeat it.
            (_, Expr::Try(question))
                if self.depth == 0 && self.plan.returning == Returning::Plain =>
            {
                let operand = self.rewritten(syntax::take(&mut question.expr));
                let message = "`#[suspend]` took the result for a type without `?`";
                let refusal = quote!(const { ::core::assert!(false, #message) });
                Some(parse_quote!(({ #refusal; #operand }).into_iter().next().unwrap()))
            }
            _ => None,
        }
    }

    fn assignment(&mut self, assignment: &mut syn::ExprAssign) -> Option<Expr> {
        let place = Place::of(&self.plan.program, &assignment.left)?;
        if let Access::Direct | Access::Reference | Access::Alias = self.access(place.root.var) {
            return None;
        }
        if let Some(Action::Refill(sites, others)) = self.action(place.root) {
            return Some(self.refill(assignment, &place, [sites, others]));
        }
        if let Some(begun) = self.begin_call(place.root.var, &assignment.right) {
            return Some(Expr::Verbatim(quote!({ #begun })));
        }
        let slot = place.is_whole().then(|| self.slot_of(place.root))?;
        let value = self.rewritten(syntax::take(&mut assignment.right));
        Some(Expr::Verbatim(quote!(#slot.save(#value))))
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.replacement(expr) {
            Some(replacement) => *expr = replacement,
            None => visit_mut::visit_expr_mut(self, expr),
        }
        template::restore(expr);
    }

    fn visit_expr_return_mut(&mut self, jump: &mut syn::ExprReturn) {
        visit_mut::visit_expr_return_mut(self, jump);
        if self.depth == 0 {
            let value = jump.expr.take().map_or_else(|| parse_quote!(()), |it| *it);
            jump.expr = Some(Box::new(self.plan.done(value)));
        }
    }

    fn visit_expr_try_mut(&mut self, tried: &mut syn::ExprTry) {
        let (was_variable, span) = (Use::of(&tried.expr).is_some(), tried.question_token.span);
        self.visit_expr_mut(&mut tried.expr);
        // `#[track_caller]` would give the attribute's line for a `?` that starts with a token of
        // ours.
        if let (true, Expr::Verbatim(inner)) = (was_variable, &mut *tried.expr) {
            *inner = quote_spanned!(span=> (#inner));
        }
    }

    fn visit_expr_match_mut(&mut self, choice: &mut syn::ExprMatch) {
        for arm in &mut choice.arms {
            // A guard sees the bindings before any is put in the frame.
            let bindings = pattern::of_arm(&arm.pat, syntax::guard(arm));
            if let Some((_, guard)) = &mut arm.guard {
                let direct = bindings.into_iter().map(|var| (var, Access::Direct));
                self.with_access(direct.collect(), |this| this.visit_expr_mut(guard));
            }
            self.visit_expr_mut(&mut arm.body);
        }
        let heads = choice
            .arms
            .iter_mut()
            .map(|it| (&mut it.pat, &mut it.guard));
        self.matching(&mut choice.expr, heads.collect(), false);
    }

    fn visit_expr_let_mut(&mut self, test: &mut syn::ExprLet) {
        self.matching(&mut test.expr, vec![(&mut test.pat, &mut None)], true);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let Some(init) = &mut local.init else {
            return self.visit_pat_mut(&mut local.pat);
        };
        let may_fail = init.diverge.is_some();
        self.matching(&mut init.expr, vec![(&mut local.pat, &mut None)], may_fail);
        if let Some((_, otherwise)) = &mut init.diverge {
            self.visit_expr_mut(otherwise);
        }
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if let Some(mention) = Use::of_ident(ident) {
            *ident = self.name(mention);
        }
    }

    // rustc warns of the source. With our span, it does not call these two unnecessary here.
    fn visit_pat_ident_mut(&mut self, pat: &mut syn::PatIdent) {
        let is_mutable = Use::of_ident(&pat.ident).is_some_and(|it| self.plan[it.var].mutable);
        pat.mutability = (is_mutable || pat.mutability.is_some()).then(Default::default);
        visit_mut::visit_pat_ident_mut(self, pat);
    }

    fn visit_expr_unsafe_mut(&mut self, inner: &mut syn::ExprUnsafe) {
        inner.unsafe_token = Default::default();
        visit_mut::visit_expr_unsafe_mut(self, inner);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        syntax::shorten(field);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
