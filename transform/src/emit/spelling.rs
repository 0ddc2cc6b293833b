//! Prints the lowered tree's blocks, branches and loops. The machine, the check and the views
//! differ only in how they spell a variable and a simple statement.

use std::collections::HashMap;

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lifetime, Stmt, parse_quote};

use crate::ir::Var;
use crate::ir::tree::{Block, Construct, LoopLabels, Nested, Statement, Target};
use crate::syntax;

/// As a visitor, it rewrites the user's code.
pub trait Spelling: VisitMut {
    /// A statement that has no blocks.
    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>);

    /// `let var = value;`, for a value that has been rewritten.
    fn define(&mut self, var: Var, value: Expr, out: &mut Vec<Stmt>);

    /// What must come before the code that has just been rewritten.
    fn ahead(&mut self) -> Vec<Stmt> {
        Vec::new()
    }

    /// What must follow a pattern that has bound these variables.
    fn after_bindings(&mut self, _vars: &[Var], _out: &mut Vec<Stmt>) {}

    /// Where a loop is printed as a `loop`, and not as jumps, the labels of each.
    fn loops(&self) -> Option<&HashMap<usize, LoopLabels>> {
        None
    }

    /// One statement for two in a row, if they read better so.
    fn together(&mut self, _first: &Statement, _second: &Statement) -> Option<Stmt> {
        None
    }

    /// What follows is printed so many levels further in.
    fn indent(&mut self, _levels: isize) {}

    /// Prints a construct in a way of its own, and says whether it did.
    fn took_over(&mut self, _nested: &Nested, _out: &mut Vec<Stmt>) -> bool {
        false
    }

    fn rewritten(&mut self, mut expr: Expr) -> Expr {
        self.visit_expr_mut(&mut expr);
        expr
    }

    fn block(&mut self, block: &Block) -> Vec<Stmt> {
        let mut out: Vec<Stmt> = block.imports.iter().cloned().map(Stmt::Item).collect();
        self.after_bindings(&block.bindings, &mut out);
        self.statements(&block.statements, &mut out);
        out
    }

    /// The whole function, without the braces of its body where those end no scope early.
    fn body(&mut self, root: &Block) -> Vec<Stmt> {
        let mut out = Vec::new();
        for statement in &root.statements {
            match statement {
                Statement::Nested(Nested {
                    construct: Construct::Block(None, body),
                    target: Target::Discard,
                    ..
                }) if body.imports.is_empty() && !body.has_tail() => out.extend(self.block(body)),
                other => self.statements(std::slice::from_ref(other), &mut out),
            }
        }
        out
    }

    fn statements(&mut self, statements: &[Statement], out: &mut Vec<Stmt>) {
        let mut rest = statements.iter().enumerate();
        while let Some((position, statement)) = rest.next() {
            if let Some(both) = statements
                .get(position + 1)
                .and_then(|second| self.together(statement, second))
            {
                out.push(both);
                rest.next();
                continue;
            }
            let labels = |head: &usize| {
                self.loops()?
                    .get(head)
                    .map(|labels| (labels.done.clone(), labels.next.clone()))
            };
            match (statement, statement.goes_to().as_ref().and_then(labels)) {
                (Statement::Nested(nested), _) if self.took_over(nested, out) => {}
                (Statement::Nested(nested), _) => {
                    let levels = if matches!(nested.construct, Construct::Match(..)) {
                        2
                    } else {
                        1
                    };
                    self.indent(levels);
                    self.nested(nested, out);
                    self.indent(-levels);
                }
                (Statement::Goto(_), Some((done, _))) => out.push(parse_quote!(continue #done;)),
                (Statement::Label(_), Some((done, next))) => {
                    let mut body = Vec::new();
                    self.statement(statement, &mut body);
                    self.statements(&statements[position + 1..], &mut body);
                    let is_endless = matches!(statements.last(), Some(Statement::Goto(_)));
                    return out.push(Stmt::Expr(repeated(body, &done, next, is_endless), None));
                }
                _ => self.statement(statement, out),
            }
        }
    }

    fn braced(&mut self, block: &Block) -> syn::Block {
        syn::Block {
            brace_token: block.braces.unwrap_or_default(),
            stmts: self.block(block),
        }
    }

    fn nested(&mut self, nested: &Nested, out: &mut Vec<Stmt>) {
        let is_loop = |block: &Block| {
            block
                .statements
                .iter()
                .any(|statement| matches!(statement, Statement::Label(_)))
        };
        let value = match &nested.construct {
            Construct::Block(Some(label), block) if self.loops().is_none() || !is_loop(block) => {
                syntax::labelled(Some(label.clone()), self.braced(block))
            }
            Construct::Block(_, block) => only_expression(self.braced(block), block),
            Construct::If {
                keyword,
                condition,
                then,
                otherwise,
            } => {
                let cond = Box::new(self.rewritten(condition.clone()));
                out.extend(self.ahead());
                let then_branch = unwrapped(self.braced(then));
                let else_branch = otherwise.as_ref().map(|block| {
                    (
                        Default::default(),
                        Box::new(chained(unwrapped(self.braced(block)))),
                    )
                });
                Expr::If(syn::ExprIf {
                    attrs: Vec::new(),
                    if_token: *keyword,
                    cond,
                    then_branch,
                    else_branch,
                })
            }
            Construct::Match(scrutinee, arms) => {
                let heads = arms
                    .iter()
                    .map(|arm| syntax::arm(arm.pat.clone(), arm.guard.clone(), Expr::PLACEHOLDER));
                let mut choice = syntax::choice(scrutinee.clone(), heads.collect());
                self.head(&mut choice);
                out.extend(self.ahead());
                for (body, arm) in syntax::branches_mut(&mut choice).into_iter().zip(arms) {
                    *body = only_expression(self.braced(&arm.body), &arm.body);
                }
                choice
            }
            Construct::LetElse(pat, value, otherwise) => {
                let mut stmt = syntax::local(pat.clone(), value.clone());
                set_else(&mut stmt, Expr::PLACEHOLDER);
                self.visit_stmt_mut(&mut stmt);
                out.extend(self.ahead());
                set_else(&mut stmt, syntax::block(self.braced(otherwise)));
                out.push(stmt);
                return self.after_bindings(&crate::ir::pattern::bindings(pat), out);
            }
        };
        let has_value = nested.construct.blocks().into_iter().any(Block::has_tail)
            || nested.construct.label().is_some();
        match nested.target {
            Target::Discard if has_value || !syntax::is_construct(&value) => {
                out.push(syntax::statement(value))
            }
            Target::Discard | Target::Tail => out.push(Stmt::Expr(value, None)),
            Target::Let(var) => self.define(var, value, out),
        }
    }

    /// Rewrites a `match` that has no bodies yet. It must stay a `match` with the same arms.
    fn head(&mut self, choice: &mut Expr) {
        self.visit_expr_mut(choice);
    }
}

/// The block, or its only expression.
fn only_expression(mut written: syn::Block, block: &Block) -> Expr {
    let is_ours = block.braces.is_none();
    match written.stmts.as_mut_slice() {
        [Stmt::Expr(only, None)]
            if is_ours && !matches!(only, Expr::Verbatim(_)) && !block.resumed =>
        {
            syntax::take(only)
        }
        [Stmt::Expr(only @ (Expr::Return(_) | Expr::Break(_)), _)] => syntax::take(only),
        // Braces end temporaries, and these have none.
        [Stmt::Expr(only @ (Expr::Path(_) | Expr::Lit(_)), None)] => syntax::take(only),
        [Stmt::Expr(Expr::Try(only), None)] if matches!(*only.expr, Expr::Path(_)) => {
            Expr::Try(only.clone())
        }
        _ => syntax::block(written),
    }
}

/// What follows an `else`.
fn chained(mut block: syn::Block) -> Expr {
    match block.stmts.as_mut_slice() {
        [Stmt::Expr(chained @ Expr::If(_), None)] => syntax::take(chained),
        _ => syntax::block(block),
    }
}

fn set_else(stmt: &mut Stmt, otherwise: Expr) {
    if let Stmt::Local(syn::Local {
        init: Some(init), ..
    }) = stmt
    {
        init.diverge = Some((Default::default(), Box::new(otherwise)));
    }
}

/// A real `loop`, in which a `break` or a `continue` that a macro hides means what it did.
fn repeated(
    mut body: Vec<Stmt>,
    done: &Lifetime,
    next: Option<Lifetime>,
    is_endless: bool,
) -> Expr {
    struct Continues<'a>(&'a Lifetime, Option<Lifetime>);
    impl VisitMut for Continues<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let done = self.0;
            match expr {
                Expr::Break(jump) if jump.label == self.1 => *expr = parse_quote!(continue #done),
                Expr::Block(inner) => {
                    _ = inner
                        .label
                        .take_if(|label| Some(&label.name) == self.1.as_ref())
                }
                _ => {}
            }
            visit_mut::visit_expr_mut(self, expr);
        }
    }
    match is_endless {
        true => drop(body.pop()),
        false => body.push(parse_quote!(break #done;)),
    }
    let mut body = syntax::braces(body);
    if next.is_some() {
        Continues(done, next).visit_block_mut(&mut body);
    }
    let label = Some(syn::Label {
        name: done.clone(),
        colon_token: Default::default(),
    });
    match body.stmts.as_mut_slice() {
        // `loop { if test { ..; continue } break }` is how lowering has written a `while`.
        [Stmt::Expr(Expr::If(test), _), _]
            if !is_endless
                && test.else_branch.is_none()
                && matches!(
                    test.then_branch.stmts.last(),
                    Some(Stmt::Expr(Expr::Continue(_), _))
                ) =>
        {
            test.then_branch.stmts.pop();
            let (cond, body) = (test.cond.clone(), unwrapped(test.then_branch.clone()));
            Expr::While(syn::ExprWhile {
                attrs: Vec::new(),
                label,
                while_token: Default::default(),
                cond,
                body,
            })
        }
        _ => Expr::Loop(syn::ExprLoop {
            attrs: Vec::new(),
            label,
            loop_token: Default::default(),
            body: unwrapped(body),
        }),
    }
}

/// `{ { a; b; } }` as `{ a; b; }`.
fn unwrapped(block: syn::Block) -> syn::Block {
    match block.stmts.as_slice() {
        [Stmt::Expr(Expr::Block(inner), None)] if inner.label.is_none() => inner.block.clone(),
        _ => block,
    }
}
