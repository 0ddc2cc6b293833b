//! Turns the function's tail into a `return` in each of its branches, so that they need no join.
//!
//! `if hit { a } else { load().await }` becomes `if hit { return a; } else { return load().await; }`.

use syn::{Expr, Stmt, Type, parse_quote};

use super::Lowerer;
use crate::syntax::{self, take};

impl Lowerer<'_> {
    /// An expression that returns the value of `expr`.
    pub(super) fn returning(&mut self, mut expr: Expr) -> Expr {
        if crate::ir::reach::never_ends(self.program, &expr) {
            return expr;
        }
        let suspends = self.suspends(&expr);
        if suspends
            && let Expr::Call(call) = &mut expr
            && wraps_a_construct(call)
        {
            let mut construct = take(&mut call.args[0]);
            for branch in syntax::branches_mut(&mut construct) {
                // In `{ fail!("late"); }` the last statement may never end.
                if let Expr::Block(syn::ExprBlock {
                    block, label: None, ..
                }) = branch
                    && syntax::tail(block).is_none()
                    && block.stmts.last().is_some_and(|it| self.suspends(it))
                {
                    block
                        .stmts
                        .push(Stmt::Expr(self.program.helper("nothing", []), None));
                }
                *branch = syntax::call((*call.func).clone(), [take(branch)]);
            }
            return self.returning(construct);
        }
        match syntax::bare_mut(&mut expr) {
            Expr::Block(it) if it.label.is_none() && self.can_return_from(&it.block) => {
                self.return_from(&mut it.block);
            }
            Expr::Unsafe(it) if self.can_return_from(&it.block) => self.return_from(&mut it.block),
            Expr::If(branch) if suspends && branch.else_branch.is_some() => {
                branch.then_branch =
                    self.returning_block(syntax::block(branch.then_branch.clone()));
                for (_, otherwise) in branch.else_branch.iter_mut() {
                    **otherwise = syntax::block(self.returning_block(take(otherwise)));
                }
            }
            Expr::Match(choice) if suspends => {
                for arm in &mut choice.arms {
                    *arm.body = self.returning(take(&mut arm.body));
                }
            }
            _ => return give_back(expr),
        }
        expr
    }

    fn returning_block(&mut self, expr: Expr) -> syn::Block {
        match self.returning(expr) {
            Expr::Block(inner) if inner.label.is_none() => inner.block,
            other => syntax::braces(vec![syntax::statement(other)]),
        }
    }

    /// A `return` drops its temporaries before the block's variables, which a long tail does not.
    fn can_return_from(&self, block: &syn::Block) -> bool {
        let declares = |stmt: &Stmt| match stmt {
            Stmt::Expr(expr, Some(_)) => self.program.marker(expr).is_some() && self.suspends(expr),
            other => matches!(other, Stmt::Local(_)),
        };
        !(block.stmts.iter().any(declares) && self.has_long_tail(block))
    }

    fn return_from(&mut self, block: &mut syn::Block) {
        let is_unit = matches!(&self.program.output, Type::Tuple(tuple) if tuple.elems.is_empty());
        let end = match syntax::tail_mut(block) {
            Some(tail) if !is_unit && !is_statement(tail) => {
                // `return` would drop its operands before its temporaries, so it must stay a tail.
                let must_stay =
                    self.has_operand_before_temporary(tail) && !self.has_long_temporaries();
                let tail = take(tail);
                block.stmts.pop();
                match must_stay {
                    true => give_back(syntax::braced(tail)),
                    false => self.returning(tail),
                }
            }
            Some(tail) => {
                if self.has_operand_before_temporary(tail) {
                    *tail = syntax::braced(take(tail));
                }
                parse_quote!(return)
            }
            None if is_unit || matches!(self.program.output, Type::Infer(_)) => {
                parse_quote!(return)
            }
            // The type is `()` under another name, or else the last statement never ends.
            None => give_back(self.program.helper("nothing", [])),
        };
        if let Some(Stmt::Expr(last, semicolon)) = block.stmts.last_mut()
            && !self.suspends(&*last)
        {
            semicolon.get_or_insert_default();
        }
        block.stmts.push(syntax::statement(end));
    }
}

/// `Ok(match ..)` and the like, whose branches get the result's type only if each has the `Ok`.
fn wraps_a_construct(call: &syn::ExprCall) -> bool {
    let has_value = |argument: &Expr| match argument {
        Expr::If(it) => syntax::tail(&it.then_branch).is_some() && it.else_branch.is_some(),
        Expr::Block(inner) => inner.label.is_none() && syntax::tail(&inner.block).is_some(),
        other => matches!(other, Expr::Match(_)),
    };
    syntax::ident_of(&call.func).is_some_and(|name| name == "Ok" || name == "Some")
        && call.args.len() == 1
        && has_value(&call.args[0])
}

/// Whether the expression's type is `()`.
fn is_statement(expr: &Expr) -> bool {
    matches!(expr, Expr::While(_) | Expr::ForLoop(_))
        || matches!(expr, Expr::If(branch) if branch.else_branch.is_none())
}

fn give_back(value: Expr) -> Expr {
    syntax::fill(parse_quote!(return _), [value])
}
