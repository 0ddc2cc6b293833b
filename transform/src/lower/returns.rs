//! Turns the function's tail into a `return` in each of its branches, so that they need no join.

use syn::{Expr, Stmt, Type};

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
                *branch = syntax::call((*call.func).clone(), [take(branch)]);
            }
            return self.returning(construct);
        }
        match syntax::bare_mut(&mut expr) {
            Expr::Block(syn::ExprBlock {
                label: None, block, ..
            })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
                if self.can_return_from(block) =>
            {
                self.return_from(block);
            }
            Expr::If(syn::ExprIf {
                then_branch,
                else_branch: Some((_, otherwise)),
                ..
            }) if suspends => {
                let then = std::mem::replace(then_branch, syntax::braces(Vec::new()));
                let then = self.returning(syntax::block(then));
                *then_branch = into_block(then);
                **otherwise = syntax::block(into_block(self.returning(take(otherwise))));
            }
            Expr::Match(choice) if suspends => {
                for arm in &mut choice.arms {
                    *arm.body = self.returning(take(&mut arm.body));
                }
            }
            _ => return syntax::give_back(Some(expr)),
        }
        expr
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
                let end =
                    match self.has_operand_before_temporary(tail) && !self.has_long_temporaries() {
                        true => syntax::give_back(Some(syntax::braced(take(tail)))),
                        false => self.returning(take(tail)),
                    };
                block.stmts.pop();
                end
            }
            Some(tail) => {
                if self.has_operand_before_temporary(tail) {
                    *tail = syntax::braced(take(tail));
                }
                syntax::give_back(None)
            }
            None if is_unit => syntax::give_back(None),
            // The type is `()` under another name, or else the last statement never ends.
            None if matches!(self.program.output, Type::Infer(_)) => syntax::give_back(None),
            None => syntax::give_back(Some(self.program.helper("nothing", []))),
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
    let is_variant =
        syntax::ident_of(&call.func).is_some_and(|name| name == "Ok" || name == "Some");
    is_variant
        && call.args.len() == 1
        && match &call.args[0] {
            Expr::Match(_) => true,
            Expr::If(branch) => {
                syntax::tail(&branch.then_branch).is_some() && branch.else_branch.is_some()
            }
            Expr::Block(inner) => inner.label.is_none() && syntax::tail(&inner.block).is_some(),
            _ => false,
        }
}

/// Whether the expression's type is `()`.
fn is_statement(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::While(_)
            | Expr::ForLoop(_)
            | Expr::If(syn::ExprIf {
                else_branch: None,
                ..
            })
    )
}

fn into_block(expr: Expr) -> syn::Block {
    match expr {
        Expr::Block(inner) if inner.label.is_none() => inner.block,
        other => syntax::braces(vec![syntax::statement(other)]),
    }
}
