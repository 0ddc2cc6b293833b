//! Closures and `async` blocks that capture variables of the frame.
//!
//! Such a closure may outlive the arm that makes it, so it gets references into the frame, or the values.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

use super::{Access, Rewriter};
use crate::flow::graph::Move;
use crate::ir::Shape;
use crate::ir::marker::Method;
use crate::ir::query;
use crate::ir::{Role, Use, Var};
use crate::plan::Action;
use crate::syntax;

impl Rewriter<'_> {
    /// The first mention of each variable from outside.
    fn captured(&self, code: &Expr) -> Vec<Use> {
        let mut first: Vec<Use> = Vec::new();
        for mention in query::mentions(code) {
            if self.emitter.program[mention.var].depth <= self.depth
                && first.iter().all(|known| known.var != mention.var)
            {
                first.push(mention);
            }
        }
        first
    }

    /// The site at which a closure takes parts of a variable from a copy of it.
    fn duplicated(&self, mention: Use) -> Option<usize> {
        let &Action::Part(site) = self.action(mention)? else {
            return None;
        };
        matches!(
            self.emitter.plan.graph.sites[site].kind,
            Move::CaptureOfParts
        )
        .then_some(site)
    }

    pub(super) fn closure(&mut self, mut closure: Expr) -> Expr {
        let is_outside = |mention: &Use| !matches!(self.access(mention.var), Access::Direct);
        let (framed, direct): (Vec<Use>, Vec<Use>) =
            self.captured(&closure).into_iter().partition(is_outside);
        let moves = keyword(&mut closure).is_some();
        let adds_move = !moves && self.should_move(&closure, &framed, &direct);
        let (mut prelude, mut changes, mut duplicates) = (TokenStream::new(), Vec::new(), false);
        if !moves {
            Ahead {
                rewriter: self,
                prelude: &mut prelude,
                takes_fields: adds_move,
            }
            .visit_expr_mut(&mut closure);
        }
        for mention in framed {
            let (variable, slot) = (&self.emitter.program[mention.var], self.slot_of(mention));
            let (access, value) = match self.action(mention) {
                Some(Action::Take | Action::GuessedTake) => (Access::Direct, quote!(#slot.take())),
                Some(Action::Get) if moves => (Access::Direct, quote!(#slot.reuse())),
                Some(&Action::Part(site)) if self.duplicated(mention).is_some() => {
                    duplicates = true;
                    (Access::Direct, self.duplicate(slot, site))
                }
                Some(Action::LastCall) => continue,
                _ if moves => (
                    Access::Direct,
                    [quote!(*), self.pointer(mention)].into_iter().collect(),
                ),
                _ if adds_move => (Access::Handle, quote!(#slot.detach())),
                // Before 2021 it would borrow the reference itself.
                _ if self.emitter.program.edition.captures_whole()
                    || self.access(mention.var) == Access::Reference =>
                {
                    continue;
                }
                _ => {
                    let only_reads = variable.role == Role::View
                        || !variable.mutable
                            && variable.is_quiet()
                            && !matches!(variable.shape, Shape::Unique(_));
                    let borrow = if only_reads {
                        quote!(&*)
                    } else {
                        quote!(&mut *)
                    };
                    (
                        Access::Reference,
                        [borrow, self.address(mention)].into_iter().collect(),
                    )
                }
            };
            let (name, mutable) = (
                self.emitter.naming.local(mention.var),
                (variable.mutable && access == Access::Direct).then(|| quote!(mut)),
            );
            prelude.extend(quote!(let #mutable #name = #value;));
            changes.push((mention.var, access));
        }
        if adds_move {
            *keyword(&mut closure) = Some(syn::Token![move](syntax::own_span(&closure)));
        }
        self.depth += 1;
        self.with_access(changes, |this| {
            visit_mut::visit_expr_mut(this, &mut closure)
        });
        self.depth -= 1;
        match () {
            () if duplicates => self.leaking(prelude, quote!(#closure)),
            () if prelude.is_empty() => closure,
            () => syntax::block(syntax::braces(vec![
                syntax::verbatim(prelude),
                syn::Stmt::Expr(closure, None),
            ])),
        }
    }

    /// Whether to make the closure `move`, so that it owns a value that it takes even if that is
    /// `Copy`. It then has the slot of each variable that it borrows, where the source may have
    /// borrowed only what the variable points to, so the source check must borrow the variable too.
    fn should_move(&self, closure: &Expr, framed: &[Use], direct: &[Use]) -> bool {
        let (emitter, program) = (self.emitter, self.emitter.program);
        // Without `move`, a closure that only borrows what it was guessed to take does not compile.
        let is_guessed = |&mention: &Use| {
            matches!(self.action(mention), Some(Action::GuessedTake))
                || self.duplicated(mention).is_some()
        };
        let is_constant =
            |mention: &Use| program[mention.var].shape.is_copy() && !program[mention.var].mutable;
        let has_slot = |mention: &Use| self.access(mention.var) != Access::Reference;
        if framed.is_empty()
            || framed.iter().any(is_guessed)
            || !direct.iter().all(is_constant)
            || !framed.iter().all(has_slot)
        {
            return false;
        }
        // Then the source borrows each variable itself.
        if program.edition.captures_whole() {
            return true;
        }
        let takes =
            |mention: Use| matches!(self.action(mention), Some(Action::Take | Action::Part(_)));
        let mentions = query::mentions(closure);
        // A field under a name of its own would be dropped out of turn with anything else.
        let taken = mentions.iter().filter(|&&mention| takes(mention)).count();
        if taken > 1
            && mentions
                .iter()
                .any(|&mention| matches!(self.action(mention), Some(Action::Part(_))))
        {
            return false;
        }
        let is_borrowed = |var: &Var| {
            !mentions.iter().any(|&mention| {
                mention.var == *var
                    && matches!(self.action(mention), Some(Action::Take | Action::LastCall))
            })
        };
        let has_other_uses = |var: &Var| {
            mentions
                .iter()
                .any(|&mention| mention.var == *var && !takes(mention))
        };
        let in_doubt = framed
            .iter()
            .map(|mention| mention.var)
            .filter(|var| !program[*var].shape.is_closed());
        taken > 0
            && emitter.check_captures(
                closure,
                in_doubt
                    .filter(is_borrowed)
                    .filter(has_other_uses)
                    .collect(),
            )
    }

    /// The future that runs `select!` or `join!`.
    pub(super) fn combinator(&mut self, mut running: Expr) -> Expr {
        let framed: Vec<Var> = (self.captured(&running).iter().map(|mention| mention.var))
            .filter(|&var| self.access(var) == Access::Frame)
            .collect();
        let (names, slots): (Vec<_>, Vec<_>) = framed
            .iter()
            .map(|&var| (self.emitter.naming.local(var), self.emitter.slot(var)))
            .unzip();
        self.is_detached = true;
        self.with_access(
            framed.iter().map(|&var| (var, Access::Handle)).collect(),
            |this| this.visit_expr_mut(&mut running),
        );
        self.is_detached = false;
        Expr::Verbatim(quote!({ #(let #names = #slots.detach();)* async move { #running } }))
    }
}

/// Makes ahead of a closure the last uses in it: of fields, and of a method's receiver.
struct Ahead<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    prelude: &'a mut TokenStream,
    /// The closure is made `move`, so that it can own a field that is `Copy`.
    takes_fields: bool,
}

impl VisitMut for Ahead<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::MethodCall(call) = expr
            && let Some((place, Action::LastCall)) = self.rewriter.action_at(&call.receiver)
        {
            let method = Method {
                name: call.method.clone(),
                turbofish: call.turbofish.clone(),
            };
            let begun = self.rewriter.begin_call(
                &mut call.receiver,
                &place,
                Some(&method),
                vec![None; call.args.len()],
                &quote!(()),
            );
            let (name, arguments) = (
                self.rewriter.emitter.program.names.fresh("call"),
                call.args.iter(),
            );
            self.prelude.extend(quote!(let #name = #begun;));
            *expr = syn::parse_quote!(#name.call((), (#(#arguments,)*)));
        }
        let (Expr::Field(_), true, Some((place, Action::Part(_)))) =
            (&*expr, self.takes_fields, self.rewriter.action_at(expr))
        else {
            return visit_mut::visit_expr_mut(self, expr);
        };
        let (emitter, slot) = (self.rewriter.emitter, self.rewriter.slot_of(place.root));
        let (name, boxed, value) = (
            emitter.program.names.fresh("part"),
            emitter.import("Boxed"),
            self.rewriter.part(expr),
        );
        // Of a `Box`, the closure in the source would take all.
        self.prelude
            .extend(quote!(let _: #boxed<false> = #slot.boxed(); let #name = #value;));
        *expr = syntax::path(name);
    }
}

fn keyword(closure: &mut Expr) -> &mut Option<syn::Token![move]> {
    match closure {
        Expr::Closure(syn::ExprClosure { capture, .. })
        | Expr::Async(syn::ExprAsync { capture, .. }) => capture,
        _ => unreachable!("only closures and `async` blocks capture"),
    }
}
