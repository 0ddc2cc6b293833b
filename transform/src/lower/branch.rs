//! `if`, `if let`, let chains and `match`.

use syn::{Expr, Pat, Stmt, parse_quote};

use super::{Context, Lowerer, Want, block::end_first};
use crate::ir::tree::{Arm, Block, Construct, Statement, Target};
use crate::ir::{Shape, pattern, place::Place};
use crate::syntax::{self, take};

impl Lowerer<'_> {
    pub(super) fn conditional(
        &mut self,
        branch: syn::ExprIf,
        target: Target,
        mut context: Context,
    ) {
        if !matches!(*branch.cond, Expr::Let(_)) && syntax::lets(&branch.cond).count() > 0 {
            let nested = self.let_chain(branch);
            return self.deliver(nested, target, context);
        }
        let is_discarded = matches!(target, Target::Discard);
        if !(is_discarded && branch.else_branch.is_none()) && self.tests_temporaries(&branch) {
            if self.has_long_temporaries() {
                return self.deliver(as_match(branch), target, context);
            }
            // In `if let Some(n) = lock().get() { a } else { b };` the guard is dropped before `a` is.
            if is_discarded && context.want == Want::Dropped {
                return self.deliver(syntax::braced(Expr::If(branch)), target, context);
            }
        }
        if branch.else_branch.is_none() {
            context.want = Want::Nothing;
        }
        let (keyword, then) = (branch.if_token, syntax::block(branch.then_branch));
        self.scoped(!matches!(target, Target::Tail), |this| {
            let (condition, bindings, rest) = match *branch.cond {
                Expr::Let(mut test) => {
                    let rest = this.test(&mut test, this.suspends(&then));
                    let bindings = pattern::bindings(&test.pat);
                    (Expr::Let(test), bindings, rest)
                }
                condition => (this.condition(condition), Vec::new(), None),
            };
            let mut then = Block {
                bindings,
                ..this.branch(then, context)
            };
            then.statements.splice(..0, rest);
            let mut otherwise = (branch.else_branch).map(|(_, it)| this.branch(*it, context));
            (otherwise.iter_mut()).for_each(|block| end_first(block, &this.temporaries));
            let construct = Construct::If {
                keyword,
                condition,
                then,
                otherwise,
            };
            this.nested(construct, target, "If", keyword.span);
        });
    }

    /// Lowers the `let` of an `if let`, whose value is `outlived` if the first branch suspends.
    fn test(&mut self, test: &mut syn::ExprLet, outlived: bool) -> Option<Statement> {
        let context = Context::ALONE.hoisting(outlived);
        if self.is_place(&test.expr) {
            *test.expr = self.place(take(&mut test.expr), context);
            return None;
        }
        // The `else` is an arm `_`, which drops the value at once. A `None` needs no dropping.
        let mut missed = (!pattern::misses_only_none(&test.pat)).then(|| parse_quote!(_));
        let mut arms = vec![(&mut *test.pat, outlived)];
        arms.extend(missed.as_mut().map(|pat| (pat, false)));
        self.matched(&mut test.expr, arms, context).remove(0)
    }

    fn tests_temporaries(&self, branch: &syn::ExprIf) -> bool {
        matches!(*branch.cond, Expr::Let(_)) && self.may_have_temporaries(&branch.cond)
    }

    /// Whether the temporaries of an `if let` outlive it, as they do before 2024.
    pub(super) fn has_long_scrutinee(&self, branch: &syn::ExprIf) -> bool {
        self.tests_temporaries(branch) && self.has_long_temporaries()
    }

    /// One `if` for each link. The `else` follows them all, and success jumps over it:
    /// `'chain: { if let Some(a) = x { if a > 0 { break 'chain { .. }; } } { .. } }`.
    fn let_chain(&mut self, branch: syn::ExprIf) -> Expr {
        let otherwise = branch.else_branch.map(|(_, it)| Stmt::Expr(*it, None));
        let label = (otherwise.is_some()).then(|| self.program.block_label("chain"));
        let mut inner = syntax::block(branch.then_branch);
        if let Some(label) = &label {
            inner = syntax::leave(label, Some(inner));
        }
        for link in syntax::conjuncts(&branch.cond).into_iter().rev() {
            let then = vec![syntax::statement(inner)];
            inner = syntax::conditional(branch.if_token.span, link.clone(), then, None);
        }
        let both = [syntax::statement(inner)].into_iter().chain(otherwise);
        syntax::labelled(label, syntax::braces(both.collect()))
    }

    pub(super) fn choice(&mut self, mut choice: syn::ExprMatch, target: Target, context: Context) {
        let guards = Vec::from_iter(choice.arms.iter().filter_map(syntax::guard));
        if guards.iter().any(|guard| self.suspends(*guard)) {
            let is_used = !matches!(target, Target::Discard);
            let asking =
                self.awaiting_guards(choice, if is_used { Want::Value } else { context.want });
            return self.deliver(asking, target, context);
        }
        let outlives = |arm: &syn::Arm| context.hoists || self.suspends(&*arm.body);
        let mut outlived = Vec::from_iter(choice.arms.iter().map(outlives));
        let of_value = context.inner().hoisting(outlived.contains(&true));
        // After `Some(all)`, a `_` is left with a `None`.
        if let [some, last] = choice.arms.as_slice()
            && matches!((&some.guard, &last.pat), (None, Pat::Wild(_)))
            && pattern::misses_only_none(&some.pat)
        {
            outlived[1] = false;
        }
        // A guard that fails leaves the whole value. And to rustc, a `&mut` that goes in the frame would
        // stay borrowed in the later arms, unless it is reborrowed through a pointer.
        let is_unique = matches!(self.shape(&choice.expr), Shape::Unique(_));
        let rests = if !guards.is_empty() && (context.hoists || of_value.hoists && is_unique) {
            *choice.expr = self.in_frame(take(&mut choice.expr), &choice.arms, of_value);
            vec![None; choice.arms.len()]
        } else {
            let patterns = choice.arms.iter_mut().map(|arm| &mut arm.pat);
            self.matched(&mut choice.expr, patterns.zip(outlived).collect(), of_value)
        };
        let arms = choice.arms.into_iter().zip(rests);
        let arms = arms.map(|(arm, rest)| self.arm(arm, rest, context));
        let construct = Construct::Match(*choice.expr, arms.collect());
        self.nested(construct, target, "Match", choice.match_token.span);
    }

    /// Lowers a matched value so that the patterns find it in the frame.
    fn in_frame(&mut self, value: Expr, arms: &[syn::Arm], context: Context) -> Expr {
        if let Some(place) = Place::of(self.program, &value) {
            let variable = &mut self.program[place.root.var];
            variable.needs_place |= matches!(variable.shape, Shape::Unique(_));
        }
        if matches!(self.shape(&value), Shape::Unique(_)) && !self.is_place(&value) {
            return self.temporary(value, false, context);
        }
        let whole = parse_quote!(_);
        let patterns = arms.iter().map(|arm| &arm.pat).chain([&whole]);
        let arms = Vec::from_iter(patterns.map(|pat| (pat, true)));
        self.scrutinee(value, &arms, context)
    }

    fn arm(&mut self, arm: syn::Arm, rest: Option<Statement>, context: Context) -> Arm {
        let (pat, guard) = (arm.pat, arm.guard.map(|(_, guard)| *guard));
        for test in guard.iter().flat_map(syntax::lets) {
            let leaves_some = !self.leaves_nothing(&test.expr, &[(&test.pat, true)]);
            if self.suspends(&*arm.body) && (leaves_some || self.may_have_temporaries(&test.expr)) {
                let message = "`#[suspend]` cannot keep this guard's temporaries while its arm \
                               is suspended: move the `if let` into the arm";
                self.program.refuse(test.let_token.span, message);
            }
        }
        let mut body = self.branch(*arm.body, context);
        body.bindings = pattern::of_arm(&pat, guard.as_ref());
        body.statements.splice(..0, rest);
        Arm { pat, guard, body }
    }

    /// Lowers the body of an arm or a branch, which is a scope for its temporaries.
    pub(super) fn branch(&mut self, body: Expr, context: Context) -> Block {
        let suspends = self.suspends(&body);
        let has_items = |it: &syn::Block| it.stmts.iter().any(|it| matches!(it, Stmt::Item(_)));
        match body {
            Expr::Block(it) if it.label.is_none() && suspends && !self.has_long_tail(&it.block) => {
                self.contents(it.block, context)
            }
            Expr::Block(it)
                if it.label.is_none() && !suspends && !context.extends && !has_items(&it.block) =>
            {
                Block {
                    braces: Some(it.block.brace_token),
                    statements: it.block.stmts.into_iter().map(Statement::Plain).collect(),
                    ..Block::default()
                }
            }
            // In `_ => pair(make(), lock().get(), next().await)` the temporary is dropped before the
            // operands would be. In a block's tail it would not, so here it goes in the frame.
            body => {
                let hoists = suspends && self.has_operand_before_temporary(&body);
                self.collect(|this| this.tail(body, context.hoisting_only(hoists).own_scope(false)))
            }
        }
    }
}

/// Before 2024, `if let` is a `match` in all but looks.
fn as_match(branch: syn::ExprIf) -> Expr {
    let Expr::Let(test) = *branch.cond else {
        return Expr::If(branch);
    };
    let otherwise = (branch.else_branch).map_or_else(|| parse_quote!({}), |(_, it)| *it);
    let (keyword, pat) = (syn::Token![match](branch.if_token.span), test.pat);
    let parts = [*test.expr, syntax::block(branch.then_branch), otherwise];
    syntax::fill(parse_quote!(#keyword _ { #pat => _, _ => _, }), parts)
}
