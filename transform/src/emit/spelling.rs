//! Prints the lowered tree's blocks, branches and loops. The machine, the check and the views
//! differ only in how they spell a variable and a simple statement.

use std::collections::HashMap;

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lifetime, Stmt, parse_quote};

use crate::ir::Var;
use crate::ir::tree::{Arm, Block, Construct, LoopLabels, Nested, Statement, Target};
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

    /// Changes the tail of a block that has the user's braces.
    fn tail(&mut self, _block: &Block, _tail: &mut Expr) {}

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

    /// A construct in a way of its own, if it has one.
    fn took_over(&mut self, _nested: &Nested) -> Option<Stmt> {
        None
    }

    fn rewritten(&mut self, mut expr: Expr) -> Expr {
        self.visit_expr_mut(&mut expr);
        expr
    }

    fn all_rewritten(&mut self, exprs: Vec<Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|it| self.rewritten(it)).collect()
    }

    fn block(&mut self, block: &Block) -> Vec<Stmt> {
        let mut out: Vec<Stmt> = block.imports.iter().cloned().map(Stmt::Item).collect();
        out.iter_mut().for_each(|it| self.visit_stmt_mut(it));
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

    fn statements(&mut self, mut statements: &[Statement], out: &mut Vec<Stmt>) {
        while let [statement, rest @ ..] = statements {
            statements = rest;
            if let Some(both) = rest.first().and_then(|it| self.together(statement, it)) {
                out.push(both);
                statements = &rest[1..];
                continue;
            }
            let labels = statement.goes_to().and_then(|it| self.loops()?.get(&it));
            match (
                statement,
                labels.map(|it| (it.done.clone(), it.next.clone())),
            ) {
                (Statement::Nested(nested), _) => match self.took_over(nested) {
                    Some(own) => out.push(own),
                    None => {
                        let is_match = matches!(nested.construct, Construct::Match(..));
                        self.indent(1 + isize::from(is_match));
                        self.nested(nested, out);
                        self.indent(-1 - isize::from(is_match));
                    }
                },
                (Statement::Goto(_), Some((done, _))) => out.push(parse_quote!(continue #done;)),
                (Statement::Label(_), Some((done, next))) => {
                    let mut body = Vec::new();
                    self.statement(statement, &mut body);
                    self.statements(rest, &mut body);
                    let is_endless = matches!(rest.last(), Some(Statement::Goto(_)));
                    return out.push(Stmt::Expr(repeated(body, &done, next, is_endless), None));
                }
                _ => self.statement(statement, out),
            }
        }
    }

    fn braced(&mut self, block: &Block) -> syn::Block {
        let (brace_token, stmts) = (block.braces.unwrap_or_default(), self.block(block));
        let mut braced = syn::Block { brace_token, stmts };
        if let Some(tail) = syntax::tail_mut(&mut braced).filter(|_| block.braces.is_some()) {
            self.tail(block, tail);
        }
        braced
    }

    fn nested(&mut self, nested: &Nested, out: &mut Vec<Stmt>) {
        let is_label = |statement: &Statement| matches!(statement, Statement::Label(_));
        let is_loop = |block: &Block| block.statements.iter().any(is_label);
        let at = Span::call_site().located_at(nested.span);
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
                let otherwise = otherwise.as_ref().map(|it| unwrapped(self.braced(it)));
                let else_branch = otherwise.map(|it| (Default::default(), Box::new(chained(it))));
                Expr::If(syn::ExprIf {
                    attrs: Vec::new(),
                    if_token: *keyword,
                    cond,
                    then_branch,
                    else_branch,
                })
            }
            Construct::Match(scrutinee, arms) => {
                let head =
                    |arm: &Arm| syntax::arm(arm.pat.clone(), arm.guard.clone(), Expr::PLACEHOLDER);
                let mut choice = syntax::choice(scrutinee.clone(), arms.iter().map(head).collect());
                if let Expr::Match(choice) = &mut choice {
                    choice.match_token.span = at;
                }
                self.head(&mut choice);
                out.extend(self.ahead());
                for (body, arm) in syntax::branches_mut(&mut choice).into_iter().zip(arms) {
                    *body = only_expression(self.braced(&arm.body), &arm.body);
                }
                choice
            }
            Construct::LetElse(pat, value, otherwise) => {
                let mut stmt = syntax::local(pat.clone(), value.clone());
                set_else(&mut stmt, at, Expr::PLACEHOLDER);
                self.visit_stmt_mut(&mut stmt);
                out.extend(self.ahead());
                set_else(&mut stmt, at, syntax::block(self.braced(otherwise)));
                out.push(stmt);
                return self.after_bindings(&crate::ir::pattern::bindings(pat), out);
            }
        };
        let has_tail = nested.construct.blocks().into_iter().any(Block::has_tail);
        let has_value =
            has_tail || nested.construct.label().is_some() || !syntax::is_construct(&value);
        match nested.target {
            Target::Discard if has_value => out.push(syntax::statement(value)),
            Target::Discard | Target::Tail => out.push(Stmt::Expr(value, None)),
            Target::Let(var) => self.define(var, value, out),
        }
    }

    /// Rewrites a `match` that has no bodies yet. It must stay a `match` with the same arms.
    fn head(&mut self, choice: &mut Expr) {
        self.visit_expr_mut(choice);
    }
}

/// `future.await`
pub fn awaited(future: Expr, span: Span) -> Expr {
    let keyword = syn::Token![await](span);
    syntax::fill(parse_quote!(_.#keyword), [future])
}

/// The block, or its only expression.
fn only_expression(mut written: syn::Block, block: &Block) -> Expr {
    let is_ours = block.braces.is_none() && !block.resumed;
    // Braces end temporaries, and these have none.
    let is_small = |only: &Expr| match only {
        Expr::Try(question) => matches!(*question.expr, Expr::Path(_)),
        _ => matches!(only, Expr::Path(_) | Expr::Lit(_)),
    };
    match written.stmts.as_mut_slice() {
        [Stmt::Expr(only @ (Expr::Return(_) | Expr::Break(_)), _)] => syntax::take(only),
        [Stmt::Expr(Expr::Verbatim(_), _)] => syntax::block(written),
        [Stmt::Expr(only, None)] if is_ours || is_small(only) => syntax::take(only),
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

fn set_else(stmt: &mut Stmt, at: Span, otherwise: Expr) {
    if let Stmt::Local(local) = stmt
        && let Some(init) = &mut local.init
    {
        init.diverge = Some((syn::Token![else](at), Box::new(otherwise)));
    }
}

/// A real `loop`, in which a `break` or a `continue` that a macro hides means what it did.
fn repeated(
    mut body: Vec<Stmt>,
    done: &Lifetime,
    next: Option<Lifetime>,
    is_endless: bool,
) -> Expr {
    /// Turns `'for_body: { .. break 'for_body .. }` into `{ .. continue 'for_loop .. }`.
    struct Continues<'a>(&'a Lifetime, Lifetime);
    impl VisitMut for Continues<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let Continues(done, next) = &*self;
            match expr {
                Expr::Break(it) if it.label.as_ref() == Some(next) => {
                    *expr = parse_quote!(continue #done)
                }
                _ => visit_mut::visit_expr_mut(self, expr),
            }
            // A jump among a macro's tokens still needs the label.
            if let Expr::Block(syn::ExprBlock { label, block, .. }) = expr {
                label.take_if(|it| {
                    it.name == self.1 && !syntax::has_word(block, &self.1.ident.to_string())
                });
            }
        }
    }
    match is_endless {
        true => drop(body.pop()),
        false => body.push(parse_quote!(break #done;)),
    }
    let mut body = syntax::braces(body);
    if let Some(next) = next {
        Continues(done, next).visit_block_mut(&mut body);
    }
    // `loop { if test { ..; continue } break }` is how lowering has written a `while`.
    let goes_round = |last: &mut Stmt| matches!(last, Stmt::Expr(Expr::Continue(_), _));
    if let (false, [Stmt::Expr(Expr::If(test), _), _]) = (is_endless, &mut body.stmts[..])
        && test.else_branch.is_none()
        && test.then_branch.stmts.pop_if(goes_round).is_some()
    {
        let mut rounds: syn::ExprWhile = parse_quote!(#done: while true {});
        (rounds.cond, rounds.body) = (test.cond.clone(), unwrapped(test.then_branch.clone()));
        return Expr::While(rounds);
    }
    let mut rounds: syn::ExprLoop = parse_quote!(#done: loop {});
    rounds.body = unwrapped(body);
    Expr::Loop(rounds)
}

/// `{ { a; b; } }` as `{ a; b; }`.
fn unwrapped(block: syn::Block) -> syn::Block {
    match block.stmts.as_slice() {
        [Stmt::Expr(Expr::Block(inner), None)] if inner.label.is_none() => inner.block.clone(),
        _ => block,
    }
}
