//! Writes the blocks, branches and loops that an arm runs through.

use syn::visit_mut::VisitMut;
use syn::{Expr, Stmt};

use super::Writer;
use super::variables::{Line, Rest};
use crate::ir::Shape;
use crate::ir::Var;
use crate::ir::pattern;
use crate::ir::tree::{Arm, Block, Construct, Nested, Statement, Target};
use crate::plan::Mode;
use crate::syntax;
use quote::quote;

impl Writer<'_> {
    pub(super) fn nested(
        &mut self,
        nested: &Nested,
        last: bool,
        rest: Rest,
        lines: &mut Vec<Line>,
    ) {
        let value = match &nested.construct {
            Construct::Block(None, block) => {
                let statements = self.block(block, last && !block.passes);
                let is_open = matches!(nested.target, Target::Discard) && !has_tail(block);
                if is_open && (!block.passes || !statements.iter().any(declares)) {
                    return lines.extend(statements.into_iter().map(Line::Code));
                }
                simplified(braces(block, statements), block)
            }
            Construct::Block(label, block) => {
                self.open_labels += 1;
                let statements = self.block(block, false);
                self.open_labels -= 1;
                syntax::labelled(label.clone(), braces(block, statements))
            }
            Construct::If {
                keyword,
                condition,
                then,
                otherwise,
            } => {
                let mut cond = Box::new(condition.clone());
                self.rewriter.visit_expr_mut(&mut cond);
                let then_branch = braces(then, self.block(then, last));
                let else_branch = otherwise
                    .as_ref()
                    .map(|block| (Default::default(), Box::new(self.otherwise(block, last))));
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
                let mut value = syntax::choice(scrutinee.clone(), heads.collect());
                self.rewriter.visit_expr_mut(&mut value);
                for (body, arm) in syntax::branches_mut(&mut value).into_iter().zip(arms) {
                    let statements = self
                        .detached(arm)
                        .into_iter()
                        .chain(self.block(&arm.body, last));
                    *body = simplified(braces(&arm.body, statements.collect()), &arm.body);
                }
                value
            }
            Construct::LetElse(pat, value, otherwise) => {
                let mut stmt = syntax::local(pat.clone(), value.clone());
                set_else(&mut stmt, Expr::PLACEHOLDER);
                self.rewriter.visit_stmt_mut(&mut stmt);
                let otherwise = syntax::block(braces(otherwise, self.block(otherwise, false)));
                set_else(&mut stmt, otherwise);
                lines.push(Line::Code(stmt));
                return self.bound(&pattern::bindings(pat), rest, lines);
            }
        };
        match nested.target {
            Target::Discard
                if !nested.construct.blocks().into_iter().any(has_tail)
                    && nested.construct.label().is_none() =>
            {
                lines.push(Line::Code(Stmt::Expr(value, None)));
            }
            Target::Discard => lines.push(Line::Code(syntax::statement(value))),
            Target::Tail => lines.push(Line::Code(Stmt::Expr(value, None))),
            Target::Let(var) => self.define(var, value, rest, lines),
        }
    }

    /// To rustc, a `&mut` that goes in the frame is borrowed for ever, and so also in the arms that
    /// are tried if its guard fails.
    fn detached(&self, arm: &Arm) -> Vec<Stmt> {
        let emitter = self.emitter;
        let is_kept = |var: &&Var| {
            arm.guard.is_some()
                && matches!(emitter.program[**var].shape, Shape::Unique(_))
                && emitter.mode(**var) != Mode::Local
        };
        let detach = |&var: &Var| {
            let (name, detached) = (emitter.naming.local(var), emitter.import("Detached"));
            syntax::verbatim(quote!(let #name = #detached::detached(#name);))
        };
        arm.body
            .bindings
            .iter()
            .filter(is_kept)
            .map(detach)
            .collect()
    }

    fn otherwise(&mut self, block: &Block, last: bool) -> Expr {
        let mut written = braces(block, self.block(block, last));
        match written.stmts.as_mut_slice() {
            [Stmt::Expr(chained @ Expr::If(_), _)] => syntax::take(chained),
            _ => syntax::block(written),
        }
    }
}

fn braces(block: &Block, stmts: Vec<Stmt>) -> syn::Block {
    syn::Block {
        brace_token: block.braces.unwrap_or_default(),
        stmts,
    }
}

/// The block, or its only expression.
fn simplified(mut written: syn::Block, block: &Block) -> Expr {
    match written.stmts.as_mut_slice() {
        [Stmt::Expr(only, None)]
            if !matches!(only, Expr::Verbatim(_)) && block.braces.is_none() && !block.resumed =>
        {
            syntax::take(only)
        }
        _ => syntax::block(written),
    }
}

fn declares(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Expr(Expr::Verbatim(tokens), _) => tokens
            .clone()
            .into_iter()
            .any(|token| matches!(token, proc_macro2::TokenTree::Ident(word) if word == "let")),
        other => !matches!(other, Stmt::Expr(..)),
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

fn has_tail(block: &Block) -> bool {
    match block.statements.last() {
        Some(Statement::Plain(stmt)) => matches!(stmt, Stmt::Expr(_, None)),
        Some(Statement::Nested(nested)) => matches!(nested.target, Target::Tail),
        _ => false,
    }
}
