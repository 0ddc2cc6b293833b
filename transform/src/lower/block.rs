//! Blocks and statements, and where the value of each goes.

use std::mem::{replace, take};

use syn::{Expr, Pat, Stmt};

use super::{Context, Lowerer, Want, value::has_value};
use crate::ir::tree::{Block, Construct, Statement, Target};
use crate::ir::{Var, marker::Marker, pattern, query, reach};
use crate::syntax;

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, expr: Expr, want: Want) {
        let context = Context::ALONE.wanting(want);
        self.scoped(true, |this| this.deliver(expr, Target::Discard, context));
    }

    /// Lowers an expression, and sends its value to `target`.
    pub(super) fn deliver(&mut self, mut expr: Expr, target: Target, context: Context) {
        if !self.suspends(&expr) {
            let mut value = self.value(expr, context.own_scope(false));
            // A tail that gets a `;` needs braces of our own, to stay the scope of its temporaries.
            if context.is_own_scope && matches!(target, Target::Discard) {
                value = syntax::braced(value);
            }
            return self.send(value, target);
        }
        if let Some(Marker::Goto(head)) = self.program.marker(&expr).as_deref() {
            return self.out.push(Statement::Goto(*head));
        }
        if let Target::Let(var) = target
            && self.program[var].written_type.is_none()
        {
            self.program[var].written_type = first_cast(&mut expr);
        }
        let is_select = self.is_select(&expr);
        match (syntax::take(syntax::bare_mut(&mut expr)), target) {
            // What its pattern leaves of the output is dropped when the handler ends.
            (Expr::Match(choice), _) if is_select => self.inside_macro(|this| {
                let ends = !matches!(target, Target::Tail);
                let context = context.hoisting_only(false);
                this.scoped(ends, |this| this.choice(choice, target, context));
            }),
            (Expr::Await(wait), Target::Discard) => {
                self.suspend(wait, None, context.want == Want::Nothing);
            }
            (Expr::Await(wait), Target::Let(var)) if self.needs_no_coercion(var) => {
                self.suspend(wait, Some(var), false);
            }
            (Expr::Block(inner), _) => self.block(inner.label, inner.block, target, context),
            (Expr::Unsafe(inner), _) => self.block(None, inner.block, target, context),
            (Expr::If(branch), _) => self.conditional(branch, target, context),
            (Expr::Match(choice), _) => self.choice(choice, target, context),
            (Expr::Loop(repeat), _) => self.plain_loop(repeat, target),
            (Expr::While(repeat), _) => self.while_loop(repeat, target),
            (Expr::ForLoop(repeat), _) => self.for_loop(repeat, target),
            (expr, _) => {
                let value = self.value(expr, context);
                self.send(value, target);
            }
        }
    }

    pub(super) fn send(&mut self, value: Expr, target: Target) {
        let stmt = match target {
            Target::Discard if query::is_literal(&value) => return,
            Target::Discard => syntax::statement(value),
            Target::Tail => Stmt::Expr(value, None),
            Target::Let(var) => self.program.binding(var, value),
        };
        self.plain(stmt);
    }

    /// Whether it is the `match` that a `select!` has become.
    pub(super) fn is_select(&self, expr: &Expr) -> bool {
        if let Expr::Match(choice) = syntax::bare(expr)
            && let Expr::Await(wait) = &*choice.expr
            && let Some(Marker::Combinator(name)) = self.program.marker(&wait.base).as_deref()
        {
            return name.to_string().starts_with("select");
        }
        false
    }

    pub(super) fn inside_macro<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        self.macros += 1;
        let result = inside(self);
        self.macros -= 1;
        result
    }

    /// In `let shape: Box<dyn Shape> = load().await;` the output may have another type than the variable.
    fn needs_no_coercion(&self, var: Var) -> bool {
        (self.program[var].written_type.as_ref()).is_none_or(|written| {
            self.program[var].shape.is_closed() && !syntax::has_word(written, "Box")
        })
    }

    /// Whether the temporaries of a block's tail outlive its variables, as they do before 2024.
    pub(super) fn has_long_tail(&self, block: &syn::Block) -> bool {
        syntax::tail(block).is_some_and(|tail| self.may_have_temporaries(tail))
            && self.has_long_temporaries()
    }

    fn block(
        &mut self,
        label: Option<syn::Label>,
        block: syn::Block,
        to: Target,
        context: Context,
    ) {
        let span = block.brace_token.span.open();
        let block = Construct::Block(label.map(|it| it.name), self.contents(block, context));
        self.nested(block, to, "Block", span);
    }

    pub(super) fn contents(&mut self, mut block: syn::Block, context: Context) -> Block {
        let has_long_tail = self.has_long_tail(&block);
        let last_suspension = block.stmts.iter().rposition(|stmt| self.suspends(stmt));
        // In `{ forever().await; }` the await may never end, which only its type would tell.
        let may_diverge = last_suspension.is_some_and(|last| last + 1 == block.stmts.len())
            && !block
                .stmts
                .iter()
                .any(|it| reach::diverges(self.program, it));
        let tail = syntax::tail_mut(&mut block).map(syntax::take);
        block.stmts.pop_if(|_| tail.is_some());
        let has_variables = block.stmts.iter().any(|it| matches!(it, Stmt::Local(_)));
        let (outside, mut imports) = (take(&mut self.in_long_tail), Vec::new());
        let mut lowered = self.collect(|this| {
            for (position, stmt) in block.stmts.into_iter().enumerate() {
                match stmt {
                    Stmt::Item(syn::Item::Macro(syn::ItemMacro { ident: Some(_), .. })) => {
                        this.out.push(Statement::Proof(stmt));
                    }
                    Stmt::Item(item) => imports.push(item),
                    Stmt::Local(local) if Some(position) <= last_suspension => this.local(local),
                    Stmt::Local(local) => this.late_local(local),
                    Stmt::Expr(it, Some(_)) if !is_unit(&it) => this.statement(it, Want::Dropped),
                    Stmt::Expr(expr, _) => this.statement(expr, Want::Nothing),
                    stmt => this.plain(stmt),
                }
            }
            match tail {
                Some(tail) if has_long_tail => {
                    this.in_long_tail = outside || has_variables;
                    this.deliver(tail, Target::Tail, context);
                }
                Some(tail) => {
                    let is_own_scope = this.has_operand_before_temporary(&tail);
                    let hoists = is_own_scope && this.suspends(&tail);
                    this.tail(tail, context.hoisting_only(hoists).own_scope(is_own_scope));
                }
                None if may_diverge && context.want == Want::Value => {
                    this.send(this.program.helper("no_tail", []), Target::Tail);
                }
                None => {}
            }
        });
        self.in_long_tail = outside;
        (lowered.braces, lowered.imports) = (has_long_tail.then_some(block.brace_token), imports);
        lowered
    }

    /// Lowers a tail whose temporaries are dropped before the variables of its block.
    pub(super) fn tail(&mut self, value: Expr, context: Context) {
        let is_statement = context.want == Want::Nothing;
        self.scoped(is_statement, |this| match is_statement {
            true => this.deliver(value, Target::Discard, context.extending(false)),
            false => this.deliver(value, Target::Tail, context),
        });
    }

    /// Lowers a `let` that suspends, or whose variables live to see a suspension.
    fn local(&mut self, mut local: syn::Local) {
        let Some(init) = local.init.take() else {
            return self.plain(Stmt::Local(local));
        };
        let (outside, start) = (take(&mut self.extended), self.out.len());
        let is_used = matches!(local.pat, Pat::Type(_)) || has_value(self.program, &init.expr);
        let want = if is_used { Want::Value } else { Want::Dropped };
        let context = Context::ALONE.extending(true).wanting(want);
        let (mut bound, ended_early) = (
            pattern::bindings(&local.pat),
            take(&mut self.ends_macro_early),
        );
        let is_ignored = matches!((&local.pat, &*init.expr), (Pat::Wild(_), Expr::Await(_)));
        self.scoped(true, |this| {
            match (pattern::simple(&local.pat), &init.diverge) {
                (Some(var), None) if this.suspends(&*init.expr) => {
                    this.extends_macro = this.can_extend_macro(&init.expr);
                    this.deliver(*init.expr, Target::Let(var), context);
                }
                (_, None) if is_ignored => {
                    this.deliver(*init.expr, Target::Discard, Context::ALONE)
                }
                _ => this.destructure(local, init, context),
            }
        });
        let extended = replace(&mut self.extended, outside);
        self.declare_at(start, &extended);
        // In `let _guard = enter!(depth);` the machine has dropped a guard that the macro's value points to.
        bound.retain(|_| self.ends_macro_early);
        self.ends_macro_early = ended_early;
        for var in bound {
            let name = self.program.mention(var);
            self.out
                .push(Statement::Proof(syn::parse_quote!(_ = &#name;)));
        }
    }

    /// Passes on a `let` that comes after the last suspension of its block. In `let view = &make();`
    /// the temporary can then stay on the stack.
    fn late_local(&mut self, local: syn::Local) {
        if let (Some(var), Some(init)) = (pattern::simple(&local.pat), &local.init)
            && let Expr::Reference(borrow) = syntax::bare(&init.expr)
        {
            self.program[var].borrows_stack = !self.is_place(&borrow.expr);
        }
        self.plain(Stmt::Local(local));
    }

    fn destructure(&mut self, mut local: syn::Local, mut init: syn::LocalInit, context: Context) {
        let takes_all = pattern::simple(&local.pat).is_some()
            || pattern::is_complete(self.program, &local.pat) && init.diverge.is_none();
        *init.expr = match *init.expr {
            // `let ref name = make();` extends the value, as a `&` would.
            value if pattern::borrows(&local.pat) => self.place(value, context),
            value if self.is_place(&value) => self.place(value, context.inner()),
            value if takes_all => self.value(value, context),
            value => self.consumed(value, context),
        };
        let has_temporaries = !self.temporaries.is_empty() || !self.extended.is_empty();
        let opened = (init.diverge).take_if(|(_, it)| has_temporaries || self.suspends(&**it));
        let Some((keyword, otherwise)) = opened else {
            local.init = Some(init);
            return self.plain(Stmt::Local(local));
        };
        // Before the `else`, even the temporaries that the `let` would have extended are dropped.
        let mut otherwise = self.collect(|this| this.statement(*otherwise, Want::Nothing));
        end_first(&mut otherwise, &self.extended);
        end_first(&mut otherwise, &self.temporaries);
        let never = syntax::statement(self.program.never());
        otherwise.statements.push(Statement::Plain(never));
        let construct = Construct::LetElse(local.pat, *init.expr, otherwise);
        self.nested(construct, Target::Discard, "Let", keyword.span);
    }
}

/// The type in `if remote { Box::new(a) as Box<dyn Store> } else { Box::new(b) }`, to which rustc coerces
/// the later branches.
fn first_cast(construct: &mut Expr) -> Option<syn::Type> {
    match syntax::branches_mut(construct).into_iter().next()? {
        Expr::Cast(cast) => syntax::has_word(&cast.ty, "dyn").then(|| (*cast.ty).clone()),
        inner => first_cast(inner),
    }
}

/// Starts an `else` by dropping the temporaries of its test.
pub fn end_first(otherwise: &mut Block, temporaries: &[Var]) {
    if !temporaries.is_empty() {
        (otherwise.statements).insert(0, Statement::End(temporaries.to_vec()));
    }
}

/// Whether it is a `match` whose type is evidently `()`, since it has an arm such as `_ => {}`.
fn is_unit(expr: &Expr) -> bool {
    let is_empty = |arm: &syn::Arm| match &*arm.body {
        Expr::Block(inner) => inner.block.stmts.is_empty(),
        body => matches!(body, Expr::Tuple(tuple) if tuple.elems.is_empty()),
    };
    matches!(expr, Expr::Match(choice) if choice.arms.iter().any(is_empty))
}
