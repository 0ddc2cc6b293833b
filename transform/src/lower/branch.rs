//! `if`, `if let`, let chains and `match`.

use syn::{Expr, Pat, Stmt, parse_quote};

use super::{Context, Lowerer, Want};
use crate::ir::Shape;
use crate::ir::tree::{Arm, Block, Construct, Statement, Target};
use crate::ir::{Use, Var};
use crate::ir::{pattern, place};
use crate::syntax::{self, bare};

impl Lowerer<'_> {
    pub(super) fn conditional(
        &mut self,
        branch: syn::ExprIf,
        target: Target,
        mut context: Context,
    ) {
        let links = syntax::conjuncts(&branch.cond);
        if links.len() > 1 && links.iter().any(|link| matches!(link, Expr::Let(_))) {
            let nested = self.let_chain(branch);
            return self.deliver(nested, target, context);
        }
        let is_statement = branch.else_branch.is_none() && matches!(target, Target::Discard);
        if !is_statement && self.has_long_scrutinee(&branch) {
            return self.deliver(as_match(branch), target, context);
        }
        let is_dropped =
            !is_statement && matches!(target, Target::Discard) && context.want == Want::Dropped;
        if is_dropped
            && matches!(*branch.cond, Expr::Let(_))
            && crate::guess::temporaries::may_have_temporaries(self.program, &branch.cond)
        {
            // Its temporaries are dropped before its value is.
            return self.deliver(syntax::braced(Expr::If(branch)), target, context);
        }
        if branch.else_branch.is_none() {
            context.want = Want::Nothing;
        }
        let (keyword, then) = (branch.if_token, syntax::block(branch.then_branch));
        self.scoped(!matches!(target, Target::Tail), |this| {
            let (condition, bindings, rest) = match *branch.cond {
                Expr::Let(mut test) => {
                    let outlived = this.suspends(&then);
                    let of_value = Context::default().hoisting(outlived);
                    let mut missed =
                        (!pattern::misses_only_none(&test.pat)).then(|| parse_quote!(_));
                    let rest = if place::is_place(this.program, &test.expr) {
                        *test.expr = this.place(*test.expr, of_value);
                        None
                    } else {
                        let arms = [(&mut *test.pat, outlived)]
                            .into_iter()
                            .chain(missed.iter_mut().map(|pat| (pat, false)));
                        this.matched(&mut test.expr, arms.collect(), of_value)[0]
                    };
                    let bindings = pattern::bindings(&test.pat);
                    (Expr::Let(test), bindings, rest)
                }
                condition => (this.condition(condition), Vec::new(), None),
            };
            let mut then = this.branch(then, bindings, context);
            this.keep_rest(rest, &mut then);
            let otherwise = branch
                .else_branch
                .map(|(_, otherwise)| this.after_temporaries(*otherwise, context));
            this.nested(
                Construct::If {
                    keyword,
                    condition,
                    then,
                    otherwise,
                },
                target,
                "If",
                keyword.span,
            );
        });
    }

    /// Whether the temporaries of an `if let` outlive it, as they do before 2024.
    pub(super) fn has_long_scrutinee(&self, branch: &syn::ExprIf) -> bool {
        matches!(*branch.cond, Expr::Let(_))
            && crate::guess::temporaries::may_have_temporaries(self.program, &branch.cond)
            && self.has_long_temporaries()
    }

    /// One `if` for each link. The `else` follows them all, and success jumps over it.
    fn let_chain(&mut self, branch: syn::ExprIf) -> Expr {
        let label = branch
            .else_branch
            .as_ref()
            .map(|_| self.program.block_label("chain"));
        let then = syntax::block(branch.then_branch);
        let innermost = match &label {
            Some(label) => syntax::leave(label, Some(then)),
            None => then,
        };
        let nested = syntax::conjuncts(&branch.cond)
            .into_iter()
            .rfold(innermost, |inner, link| {
                let (cond, then_branch) = (
                    Box::new(link.clone()),
                    syntax::braces(vec![syntax::statement(inner)]),
                );
                Expr::If(syn::ExprIf {
                    attrs: Vec::new(),
                    if_token: branch.if_token,
                    cond,
                    then_branch,
                    else_branch: None,
                })
            });
        let otherwise = branch
            .else_branch
            .map(|(_, otherwise)| Stmt::Expr(*otherwise, None));
        syntax::labelled(
            label,
            syntax::braces(
                [syntax::statement(nested)]
                    .into_iter()
                    .chain(otherwise)
                    .collect(),
            ),
        )
    }

    pub(super) fn choice(&mut self, mut choice: syn::ExprMatch, target: Target, context: Context) {
        if choice
            .arms
            .iter()
            .filter_map(|arm| arm.guard.as_ref())
            .any(|(_, guard)| self.suspends(&**guard))
        {
            let want = match target {
                Target::Discard => context.want,
                _ => Want::Value,
            };
            let asking = self.awaiting_guards(choice, want);
            return self.deliver(asking, target, context);
        }
        let mut outlived = Vec::from_iter(
            choice
                .arms
                .iter()
                .map(|arm| context.hoists || self.suspends(&*arm.body)),
        );
        let of_value = context.inner().hoisting(outlived.contains(&true));
        // After `Some(all)`, a `_` is left with a `None`.
        if let [
            some,
            syn::Arm {
                pat: Pat::Wild(_), ..
            },
        ] = choice.arms.as_slice()
            && some.guard.is_none()
            && pattern::misses_only_none(&some.pat)
        {
            outlived[1] = false;
        }
        let has_guard = while_guarded(&choice.arms).is_some();
        let mut scrutinee = *choice.expr;
        let rests = if has_guard
            && (context.hoists
                || of_value.hoists
                    && matches!(Shape::of(self.program, &scrutinee), Shape::Unique(_)))
        {
            // A guard that fails leaves the whole value. And to rustc, a `&mut` that goes in the frame would
            // stay borrowed in the later arms, unless it is reborrowed through a pointer.
            scrutinee = self.in_frame(scrutinee, &choice.arms, of_value);
            vec![None; choice.arms.len()]
        } else {
            let patterns = choice.arms.iter_mut().map(|arm| &mut arm.pat);
            self.matched(&mut scrutinee, patterns.zip(outlived).collect(), of_value)
        };
        let lower = |(arm, rest)| {
            let mut arm = self.arm(arm, context);
            self.keep_rest(rest, &mut arm.body);
            arm
        };
        let arms = choice.arms.into_iter().zip(rests).map(lower).collect();
        self.nested(
            Construct::Match(scrutinee, arms),
            target,
            "Match",
            choice.match_token.span,
        );
    }

    /// Lowers a matched value so that the patterns find it in the frame.
    fn in_frame(&mut self, value: Expr, arms: &[syn::Arm], context: Context) -> Expr {
        if let Some(variable) = place::Place::of(self.program, &value)
            .filter(|it| matches!(self.program[it.root.var].shape, Shape::Unique(_)))
        {
            self.program[variable.root.var].needs_place = true;
        }
        let is_unique = matches!(Shape::of(self.program, &value), Shape::Unique(_));
        if is_unique && !place::is_place(self.program, &value) {
            return self.temporary(value, context);
        }
        let whole = parse_quote!(_);
        let patterns = arms.iter().map(|arm| &arm.pat).chain([&whole]);
        self.scrutinee(
            value,
            &Vec::from_iter(patterns.map(|pat| (pat, true))),
            context,
        )
    }

    fn arm(&mut self, arm: syn::Arm, context: Context) -> Arm {
        let mut bindings = pattern::bindings(&arm.pat);
        let guard = arm.guard.map(|(_, guard)| *guard);
        if self.suspends(&*arm.body) {
            for link in guard.iter().flat_map(syntax::conjuncts) {
                if let Expr::Let(test) = link {
                    let arms = [(&*test.pat, true)];
                    if !self.leaves_nothing(&test.expr, &arms)
                        || crate::guess::temporaries::may_have_temporaries(self.program, &test.expr)
                    {
                        let message = "`#[suspend]` cannot keep this guard's temporaries while its arm \
                                       is suspended: move the `if let` into the arm";
                        self.program.refuse(test.let_token.span, message);
                    }
                    bindings.extend(pattern::bindings(&test.pat));
                }
            }
        }
        Arm {
            pat: arm.pat,
            guard,
            body: self.branch(*arm.body, bindings, context),
        }
    }

    /// Lowers the value that `arms` match. Each arm says whether it outlives the current statement.
    pub(super) fn scrutinee(
        &mut self,
        expr: Expr,
        arms: &[(&Pat, bool)],
        context: Context,
    ) -> Expr {
        if place::is_place(self.program, &expr) {
            return self.place(expr, context);
        }
        if !self.leaves_nothing(&expr, arms) {
            // Only a borrow could tell a constant from a temporary.
            return match arms.iter().any(|(pat, _)| pattern::borrows(pat)) {
                true => self.place(expr, context),
                false => self.temporary(expr, context),
            };
        }
        let value = self.value(expr, context);
        let is_complete = |(pat, _): &(&Pat, bool)| pattern::is_complete(self.program, pat);
        match Use::of(&value).is_some() && arms.iter().all(is_complete) {
            true => value,
            false => self.as_value(value),
        }
    }

    /// Whether the arms that outlive the statement need nothing of the value but their bindings.
    pub(super) fn leaves_nothing(&self, value: &Expr, arms: &[(&Pat, bool)]) -> bool {
        let mut outliving = arms.iter().filter(|(_, outlives)| *outlives);
        outliving.all(|(pat, _)| match (bare(value), pattern::bare(pat)) {
            _ if pattern::borrows(pat) => false,
            _ if Shape::of(self.program, value).is_quiet() => true,
            (Expr::Tuple(tuple), Pat::Wild(_)) => tuple
                .elems
                .iter()
                .all(|part| Shape::of(self.program, part).is_quiet()),
            (Expr::Tuple(tuple), Pat::Tuple(parts))
                if !parts.elems.iter().any(|part| matches!(part, Pat::Rest(_))) =>
            {
                (tuple.elems.iter().zip(&parts.elems))
                    .all(|(value, pat)| self.leaves_nothing(value, &[(pat, true)]))
            }
            _ => pattern::is_complete(self.program, pat),
        })
    }

    /// Lowers the body of an arm or a branch, which is a scope for its temporaries.
    fn branch(&mut self, body: Expr, bindings: Vec<Var>, context: Context) -> Block {
        let block = match body {
            Expr::Block(inner)
                if inner.label.is_none()
                    && self.suspends(&inner.block)
                    && !self.has_long_tail(&inner.block) =>
            {
                self.contents(inner.block, context)
            }
            Expr::Block(syn::ExprBlock {
                label: None, block, ..
            }) if !self.suspends(&block)
                && !context.extends
                && !block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Item(_))) =>
            {
                let statements = block.stmts.into_iter().map(Statement::Plain).collect();
                Block {
                    braces: Some(block.brace_token),
                    statements,
                    ..Block::default()
                }
            }
            // In `_ => pair(make(), lock().get(), next().await)` the temporary is dropped before the
            // operands would be. In a block's tail it would not, so here it goes in the frame.
            mut body => {
                let hoists = self.suspends(&body) && self.has_operand_before_temporary(&mut body);
                self.collect(|this| {
                    this.own_scope(
                        body,
                        Context {
                            hoists,
                            is_own_scope: false,
                            ..context
                        },
                    )
                })
            }
        };
        Block { bindings, ..block }
    }

    /// Lowers an `else`, before which the temporaries of its test are dropped.
    pub(super) fn after_temporaries(&mut self, body: Expr, context: Context) -> Block {
        let mut block = self.branch(body, Vec::new(), context);
        if !self.temporaries.is_empty() {
            block
                .statements
                .insert(0, Statement::End(self.temporaries.clone()));
        }
        block
    }
}

/// Before 2024, `if let` is a `match` in all but looks.
fn as_match(branch: syn::ExprIf) -> Expr {
    let Expr::Let(test) = *branch.cond else {
        return Expr::If(branch);
    };
    let otherwise = branch
        .else_branch
        .map_or_else(|| parse_quote!({}), |(_, otherwise)| *otherwise);
    let mut arms = vec![syntax::arm(
        *test.pat,
        None,
        syntax::block(branch.then_branch),
    )];
    arms.push(syntax::arm(parse_quote!(_), None, otherwise));
    let mut choice = syntax::choice(*test.expr, arms);
    if let Expr::Match(choice) = &mut choice {
        choice.match_token.span = branch.if_token.span;
    }
    choice
}

/// While a guard runs the value is still whole, as if `_` had matched it.
pub fn while_guarded(arms: &[syn::Arm]) -> Option<Pat> {
    arms.iter()
        .any(|arm| arm.guard.is_some())
        .then(|| parse_quote!(_))
}
