//! Rewrites the user's code for its place in the machine, and changes as little as it can.
//!
//! A variable gets its name back, or becomes its place in the frame. `return` gives `Done`.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::Emitter;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Path, Place};
use crate::ir::usage::How;
use crate::ir::{Role, Use, Var, pattern};
use crate::plan::{Action, Mode, Reached, Returning, Script};
use crate::syntax;

pub struct Rewriter<'a> {
    pub(super) emitter: Emitter<'a>,
    pub(super) script: &'a Script,
    /// The variables that this code does not reach as their mode says.
    pub(super) access: HashMap<Var, Access>,
    /// The fields that the closure around this code has under names of their own.
    pub(super) fields: Vec<(Var, &'a Path, TokenStream)>,
    /// The receivers that it must own, though it is not `move`.
    pub(super) owned: Vec<Var>,
    /// How many closures and `async` blocks of the user's are open.
    pub(super) depth: usize,
    /// How many levels deep `cargo expand` prints the current statement.
    pub(super) indents: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It is a variable here too.
    Direct,
    Frame,
    /// Its name stands for a reference to it, or for a `Box`.
    Reference,
    /// Its name stands for its slot.
    Slot,
}

impl<'a> Rewriter<'a> {
    pub fn new(emitter: Emitter<'a>, label: usize) -> Rewriter<'a> {
        let script = &emitter.0.scripts.arms[label];
        Rewriter {
            emitter,
            script,
            access: HashMap::new(),
            fields: Vec::new(),
            owned: Vec::new(),
            depth: 0,
            indents: 5,
        }
    }

    pub(super) fn access(&self, var: Var) -> Access {
        let by_mode = if self.emitter.mode(var) == Mode::InPlace {
            Access::Frame
        } else {
            Access::Direct
        };
        self.access.get(&var).copied().unwrap_or(by_mode)
    }

    pub(super) fn with_access<R>(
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
    pub(super) fn action(&self, mention: Use) -> Option<&'a Action> {
        let applies = self.depth == 0 && self.access(mention.var) != Access::Direct;
        self.emitter
            .0
            .actions
            .of_use
            .get(&mention)
            .filter(|_| applies)
    }

    pub(super) fn action_at(&self, place: &Expr) -> Option<(Place, &'a Action)> {
        let place = Place::of(&self.emitter.program, place)?;
        self.action(place.root).map(|action| (place, action))
    }

    pub(super) fn name(&self, mention: Use) -> Ident {
        self.emitter
            .naming
            .at(mention.var, self.emitter.program.span_of(mention))
    }

    pub(super) fn slot_of(&self, mention: Use) -> TokenStream {
        match self.access(mention.var) {
            Access::Slot => self.name(mention).into_token_stream(),
            _ => self.emitter.slot(mention.var),
        }
    }

    /// The slot at the root of a place, once a temporary there has been filled. The place then starts at that.
    pub(super) fn slot(&mut self, place: &mut Expr, root: Use) -> TokenStream {
        let slot = self.slot_of(root);
        match self.held_value(place::root_mut(place)) {
            Some(value) => quote!(#slot.hold(#value)),
            None => slot,
        }
    }

    fn held_value(&mut self, root: &mut Expr) -> Option<Expr> {
        let Expr::Call(hold) = root else { return None };
        let value = self.rewritten(syntax::take(&mut hold.args[1]));
        *root = syntax::take(&mut hold.args[0]);
        Some(value)
    }

    /// What a `*` in front of makes the variable's place.
    pub(super) fn address(&self, mention: Use) -> TokenStream {
        let (emitter, slot, name) = (self.emitter, self.slot_of(mention), self.name(mention));
        // `let _ = x;` and `x = 1;` need no value.
        let may_be_empty = emitter
            .usages
            .get(mention)
            .is_none_or(|usage| match &usage.how {
                How::Matched { patterns, .. } => patterns
                    .iter()
                    .all(|pat| crate::ir::pattern::bindings(pat).is_empty()),
                how => matches!(how, How::Assigned) && usage.place.is_whole(),
            });
        match emitter.program[mention.var].role {
            _ if self.access(mention.var) == Access::Reference
                || emitter.scripts.reached.contains_key(&mention) =>
            {
                quote!(#name)
            }
            Role::View => quote!(#slot.binding()),
            _ if may_be_empty => syntax::located(quote!(#slot.in_place()), name.span()),
            _ => syntax::located(quote!(#slot.pointer()), name.span()),
        }
    }

    /// A variable or a temporary that is in the frame.
    fn root(&mut self, expr: &mut Expr, root: Use) -> Expr {
        let method = match self.action(root) {
            Some(Action::Take) => quote!(.take()),
            Some(Action::CopyOrTake) => quote!(.copy_or_take()),
            _ if self.emitter.scripts.reached.get(&root) == Some(&Reached::Reference) => {
                return syntax::path(self.name(root));
            }
            _ => {
                let slot = self.slot_of(root);
                let pointer = self
                    .held_value(expr)
                    .map_or_else(|| self.address(root), |value| quote!(#slot.put(#value)));
                return self.behind(pointer, root);
            }
        };

        Expr::Verbatim([self.slot(expr, root), method].into_iter().collect())
    }

    /// With the user's span on the `*`, an error or a panic here names the user's line.
    fn behind(&self, pointer: TokenStream, mention: Use) -> Expr {
        let (op, expr) = (
            syn::UnOp::Deref(syn::Token![*](self.emitter.program.span_of(mention))),
            Box::new(Expr::Verbatim(pointer)),
        );
        Expr::Unary(syn::ExprUnary {
            attrs: Vec::new(),
            op,
            expr,
        })
    }

    /// What replaces the expression, unless only its parts change.
    fn replacement(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (emitter, program) = (self.emitter, &self.emitter.0.program);
        match program.marker(expr).as_deref() {
            Some(Marker::Hold) | None => {}
            Some(marker) => return Some(self.marker(marker, expr)),
        }
        match (&*expr, Place::of(program, expr)) {
            (Expr::Path(_) | Expr::Call(_), Some(place)) => {
                return (self.access(place.root.var) != Access::Direct)
                    .then(|| self.root(expr, place.root));
            }
            (Expr::Field(_), Some(place)) if !place.indexed => {
                if let Some((.., name)) = self
                    .fields
                    .iter()
                    .find(|(var, path, _)| *var == place.root.var && **path == place.path)
                {
                    return Some(self.behind(quote!(#name), place.root));
                }
            }
            _ => {}
        }
        match expr {
            Expr::Field(_) | Expr::Unary(_) => self.part(expr),
            Expr::Reference(borrow) if place::is_hold(program, &borrow.expr) => {
                let slot = self.slot_of(Place::of(program, &borrow.expr)?.root);
                let lend = if borrow.mutability.is_some() {
                    quote!(lend_mut)
                } else {
                    quote!(lend)
                };
                let value = self.held_value(&mut borrow.expr);
                Some(Expr::Verbatim(quote!(#slot.#lend(#value))))
            }
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::MethodCall(_) | Expr::Call(_) => self.last_call(expr),
            Expr::Struct(literal) => self.update(literal),
            Expr::Closure(_) | Expr::Async(_) => Some(self.closure(syntax::take(expr))),
            Expr::Try(question)
                if self.depth == 0 && !matches!(emitter.returning, Returning::Inside { .. }) =>
            {
                let operand = self.rewritten(syntax::take(&mut question.expr));
                Some(emitter.question_mark(&operand, question.question_token.span))
            }
            Expr::Return(jump) if self.depth == 0 => {
                let value = jump
                    .expr
                    .take()
                    .map_or_else(|| parse_quote!(()), |value| self.rewritten(*value));
                jump.expr = Some(Box::new(emitter.done(value)));
                Some(syntax::take(expr))
            }
            Expr::Match(choice) => {
                self.choice(choice);
                Some(syntax::take(expr))
            }
            Expr::Let(test) => {
                self.test(&mut test.pat, &mut test.expr, true);
                Some(syntax::take(expr))
            }
            _ => None,
        }
    }

    fn assignment(&mut self, assignment: &mut syn::ExprAssign) -> Option<Expr> {
        let place = Place::of(&self.emitter.program, &assignment.left)?;
        if matches!(
            self.access(place.root.var),
            Access::Direct | Access::Reference
        ) {
            return None;
        }
        if let Some(Action::Refill(sites)) = self.action(place.root) {
            return Some(self.refill(assignment, &place, sites));
        }
        if let Some(begun) = self.begin_call(place.root.var, &assignment.right) {
            return Some(Expr::Verbatim(quote!({ #begun })));
        }
        place.is_whole().then(|| {
            let (slot, value) = (
                self.slot_of(place.root),
                self.rewritten(syntax::take(&mut assignment.right)),
            );
            Expr::Verbatim(quote!(#slot.save(#value)))
        })
    }

    fn choice(&mut self, choice: &mut syn::ExprMatch) {
        for arm in &mut choice.arms {
            // A guard sees the bindings before any is put in the frame.
            let bindings = arm
                .guard
                .iter()
                .flat_map(|(_, guard)| syntax::conjuncts(guard))
                .flat_map(|link| match link {
                    Expr::Let(test) => pattern::bindings(&test.pat),
                    _ => Vec::new(),
                });
            let direct = bindings
                .chain(pattern::bindings(&arm.pat))
                .map(|var| (var, Access::Direct))
                .collect();
            if let Some((_, guard)) = &mut arm.guard {
                self.with_access(direct, |this| this.visit_expr_mut(guard));
            }
            self.visit_expr_mut(&mut arm.body);
        }
        let heads = choice
            .arms
            .iter_mut()
            .map(|arm| (&mut arm.pat, &mut arm.guard))
            .collect();
        self.matching(&mut choice.expr, heads, false);
    }

    fn test(&mut self, pat: &mut syn::Pat, value: &mut Expr, may_fail: bool) {
        self.matching(value, vec![(pat, &mut None)], may_fail);
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_try_mut(&mut self, tried: &mut syn::ExprTry) {
        let was_variable = Use::of(&tried.expr).is_some();
        self.visit_expr_mut(&mut tried.expr);
        // `#[track_caller]` would give the attribute's line for a `?` that starts with a token of ours.
        if was_variable && matches!(*tried.expr, Expr::Verbatim(_)) {
            let inner = &tried.expr;
            *tried.expr =
                Expr::Verbatim(quote::quote_spanned!(tried.question_token.span=> (#inner)));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.replacement(expr) {
            Some(replacement) => *expr = replacement,
            None => visit_mut::visit_expr_mut(self, expr),
        }
        template::restore(expr);
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        let Stmt::Local(syn::Local {
            pat,
            init: Some(init),
            ..
        }) = stmt
        else {
            return visit_mut::visit_stmt_mut(self, stmt);
        };
        self.test(pat, &mut init.expr, init.diverge.is_some());
        init.diverge
            .iter_mut()
            .for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if let Some(mention) = Use::of_ident(ident) {
            *ident = self.name(mention);
        }
    }

    // rustc warns of the source. With our span, it does not call these two unnecessary here.
    fn visit_pat_ident_mut(&mut self, pat: &mut syn::PatIdent) {
        let is_mutable =
            Use::of_ident(&pat.ident).is_some_and(|it| self.emitter.program[it.var].mutable);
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
