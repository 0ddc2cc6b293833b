//! Rewrites the user's code for its place in the machine, and changes as little as it can.
//!
//! A variable gets its name back, or becomes its place in the frame. `return` and `?` give `Done`.

mod closure;
mod last_call;
mod macros;
mod parts;

use std::collections::{HashMap, HashSet};

use crate::ir::Shape;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt, Type, parse_quote};

use super::Emitter;
use crate::ir::marker::{Family, Marker};
use crate::ir::pattern;
use crate::ir::place::{self, Place};
use crate::ir::{Role, Use, Var};
use crate::plan::{Action, Mode};
use crate::syntax;

pub struct Rewriter<'a> {
    emitter: &'a Emitter<'a>,
    /// The variables that this code does not reach as their mode says.
    access: HashMap<Var, Access>,
    /// How many closures and `async` blocks of the user's are open.
    depth: usize,
    /// The code is in the block that runs `select!` or `join!`, which cannot name the frame.
    is_detached: bool,
    /// The variables in the frame that the code has reached through a pointer of their name.
    pub pointers: HashSet<Var>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// It is a variable here too.
    Direct,
    Frame,
    /// Its name stands for its slot.
    Handle,
    /// Its name stands for a reference to it, through which a closure captures as the source does.
    Reference,
}

impl<'a> Rewriter<'a> {
    pub fn new(emitter: &'a Emitter<'a>) -> Rewriter<'a> {
        Rewriter {
            emitter,
            access: HashMap::new(),
            depth: 0,
            is_detached: false,
            pointers: HashSet::new(),
        }
    }

    fn access(&self, var: Var) -> Access {
        let by_mode = if self.emitter.mode(var) == Mode::InPlace {
            Access::Frame
        } else {
            Access::Direct
        };
        self.access.get(&var).copied().unwrap_or(by_mode)
    }

    fn with_access<R>(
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
        self.emitter
            .plan
            .analysis
            .actions
            .of_use
            .get(&mention)
            .filter(|_| applies)
    }

    fn action_at(&self, place: &Expr) -> Option<(Place, &'a Action)> {
        let place = Place::of(self.emitter.program, place)?;
        self.action(place.root).map(|action| (place, action))
    }

    fn name(&self, mention: Use) -> syn::Ident {
        self.emitter
            .naming
            .at(mention.var, self.emitter.program.span_of(mention))
    }

    fn slot_of(&self, mention: Use) -> TokenStream {
        match self.access(mention.var) {
            Access::Handle => self.name(mention).into_token_stream(),
            _ => self.emitter.slot(mention.var),
        }
    }

    /// The slot at the root of a place, once a temporary there has been filled.
    fn slot(&mut self, place: &mut Expr, root: Use) -> TokenStream {
        let slot = self.slot_of(root);
        match self.held_value(place::root_mut(place)) {
            Some(value) => quote!(#slot.hold(#value)),
            None => slot,
        }
    }

    fn held_value(&mut self, root: &mut Expr) -> Option<Expr> {
        let Expr::Call(hold) = root else { return None };
        Some(self.rewritten(syntax::take(&mut hold.args[1])))
    }

    fn rewritten(&mut self, mut expr: Expr) -> Expr {
        self.visit_expr_mut(&mut expr);
        expr
    }

    fn pointer(&mut self, mention: Use) -> TokenStream {
        if self.emitter.program[mention.var].is_named() && self.access(mention.var) == Access::Frame
        {
            self.pointers.insert(mention.var);
            return self.name(mention).into_token_stream();
        }
        self.address(mention)
    }

    fn address(&self, mention: Use) -> TokenStream {
        let (slot, name) = (self.slot_of(mention), self.name(mention));
        match self.emitter.program[mention.var].role {
            _ if self.access(mention.var) == Access::Reference => quote!(#name),
            Role::View => quote!(#slot.binding()),
            _ => syntax::located(quote!(#slot.in_place()), name.span()),
        }
    }

    /// A variable or a temporary that is in the frame.
    fn root(&mut self, expr: &mut Expr, root: Use) -> Expr {
        let slot = self.slot_of(root);
        Expr::Verbatim(match self.action(root) {
            Some(Action::Take) => [self.slot(expr, root), quote!(.take())]
                .into_iter()
                .collect(),
            Some(Action::Get) => [self.slot(expr, root), quote!(.reuse())]
                .into_iter()
                .collect(),
            _ => {
                let pointer = self
                    .held_value(expr)
                    .map_or_else(|| self.pointer(root), |value| quote!(#slot.put(#value)));
                // With the user's span, an error or a panic here names the user's line.
                let star = syn::Token![*](self.emitter.program.span_of(root));
                let (op, expr) = (syn::UnOp::Deref(star), Box::new(Expr::Verbatim(pointer)));
                return Expr::Unary(syn::ExprUnary {
                    attrs: Vec::new(),
                    op,
                    expr,
                });
            }
        })
    }

    /// What replaces the expression, unless only its parts change.
    fn replacement(&mut self, expr: &mut Expr) -> Option<Expr> {
        let program = self.emitter.program;
        match program.marker(expr).as_deref() {
            Some(Marker::Hold) | None => {}
            Some(marker) => return Some(self.marker(marker, expr)),
        }
        if let (Expr::Path(_) | Expr::Call(_), Some(place)) = (&*expr, Place::of(program, expr)) {
            return (self.access(place.root.var) != Access::Direct)
                .then(|| self.root(expr, place.root));
        }
        match expr {
            Expr::Field(_) | Expr::Unary(_) => self.part(expr),
            Expr::Reference(borrow) if place::is_hold(program, &borrow.expr) => {
                let slot = self.slot_of(Place::of(program, &borrow.expr)?.root);
                let (value, lend) = (
                    self.held_value(&mut borrow.expr),
                    if borrow.mutability.is_some() {
                        quote!(lend_mut)
                    } else {
                        quote!(lend)
                    },
                );
                Some(Expr::Verbatim(quote!(#slot.#lend(#value))))
            }
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::MethodCall(_) | Expr::Call(_) => self.last_call(expr),
            Expr::Struct(literal) => self.update(literal),
            Expr::Closure(_) | Expr::Async(_) => Some(self.closure(syntax::take(expr))),
            Expr::Try(question) if self.depth == 0 && !self.returns_result() => {
                Some(self.question_mark(question))
            }
            Expr::Return(jump) if self.depth == 0 => {
                let value = jump
                    .expr
                    .take()
                    .map_or_else(|| parse_quote!(()), |value| self.rewritten(*value));
                jump.expr = Some(Box::new(program.helper("Done", [value])));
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
        let place = Place::of(self.emitter.program, &assignment.left)?;
        if matches!(
            self.access(place.root.var),
            Access::Direct | Access::Reference
        ) {
            return None;
        }
        if let Some(Action::Refill(sites)) = self.action(place.root) {
            return Some(self.refill(assignment, &place, sites));
        }
        place.is_whole().then(|| {
            let (slot, value) = (
                self.slot_of(place.root),
                self.rewritten(syntax::take(&mut assignment.right)),
            );
            Expr::Verbatim(quote!(#slot.save(#value)))
        })
    }

    /// A step is a `Poll`, in which `?` on a `Result` works as it is. But a conversion that records
    /// its caller would see a line of std, so the error must be of a type that has none.
    fn returns_result(&self) -> bool {
        let Type::Path(output) = &self.emitter.program.output else {
            return false;
        };
        let Some(result) = output
            .path
            .segments
            .last()
            .filter(|last| last.ident == "Result")
        else {
            return false;
        };
        match &result.arguments {
            syn::PathArguments::AngleBracketed(generic) if generic.args.len() == 2 => {
                Shape::of_argument(&generic.args[1]).is_quiet()
                    || generic.args[1]
                        .to_token_stream()
                        .to_string()
                        .starts_with("Box <")
            }
            _ => output
                .path
                .segments
                .iter()
                .any(|segment| segment.ident == "io"),
        }
    }

    fn question_mark(&mut self, question: &mut syn::ExprTry) -> Expr {
        let [branch, proceed, leave, done] =
            ["Try", "Continue", "Break", "Done"].map(|name| self.emitter.import(name));
        let (value, operand) = (
            self.emitter.shared("branch"),
            self.rewritten(syntax::take(&mut question.expr)),
        );
        let converted =
            quote_spanned!(question.question_token.span=> ::unawait::machine::residual(#value));
        let arms = vec![
            parse_quote!(#proceed(#value) => #value,),
            parse_quote!(#leave(#value) => return #done(#converted),),
        ];
        syntax::choice(Expr::Verbatim(quote!(#branch::branch(#operand))), arms)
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
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.replacement(expr) {
            Some(replacement) => *expr = replacement,
            None => visit_mut::visit_expr_mut(self, expr),
        }
        // syn would add these parentheses too, but with the attribute's span.
        if let Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. }) = expr
            && let Expr::Unary(syn::ExprUnary {
                op: syn::UnOp::Deref(star),
                ..
            }) = **base
        {
            let (paren_token, expr) = (syn::token::Paren(star.span), Box::new(syntax::take(base)));
            **base = Expr::Paren(syn::ExprParen {
                attrs: Vec::new(),
                paren_token,
                expr,
            });
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Local(syn::Local {
                pat,
                init: Some(init),
                ..
            }) => {
                self.test(pat, &mut init.expr, init.diverge.is_some());
                init.diverge
                    .iter_mut()
                    .for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
            }
            // If the macro is not a log line after all and hides a `let`, this does not parse.
            Stmt::Expr(expr, Some(_)) if matches!(self.emitter.program.marker(expr).as_deref(), Some(Marker::Known(known)) if known.family == Family::Log) =>
            {
                *stmt = syntax::local(parse_quote!(()), self.rewritten(syntax::take(expr)));
            }
            _ => visit_mut::visit_stmt_mut(self, stmt),
        }
    }

    fn visit_ident_mut(&mut self, ident: &mut syn::Ident) {
        if let Some(mention) = Use::of_ident(ident) {
            *ident = self.name(mention);
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if matches!(&field.member, syn::Member::Named(name) if syntax::ident_of(&field.expr) == Some(name))
        {
            field.member = syn::Member::Named(
                syntax::ident_of(&field.expr)
                    .expect("it was just compared")
                    .clone(),
            );
            field.colon_token = None;
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        if matches!((&field.member, &*field.pat), (syn::Member::Named(name), syn::Pat::Ident(pat)) if pat.ident == *name && pat.subpat.is_none())
        {
            field.colon_token = None;
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
