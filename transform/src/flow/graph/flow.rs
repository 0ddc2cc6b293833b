//! The edges: branches, loops and jumps.

use std::mem::{replace, take};

use syn::{Expr, Lifetime};

use super::{Builder, Event, Exit, Loan, Loans};
use crate::syntax::{self, bare};

impl Builder<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> Loans {
        let name = |label: &Option<syn::Label>| label.as_ref().map(|label| label.name.clone());
        match expr {
            Expr::Block(it) => {
                self.breakable(name(&it.label), None, |this| this.plain_block(&it.block))
            }
            Expr::Unsafe(inner) => self.plain_block(&inner.block),
            Expr::If(branch) => self.either(
                &branch.cond,
                |this| this.plain_block(&branch.then_branch),
                |this| this.each(syntax::otherwise(branch), Self::value),
            ),
            Expr::Match(choice) => {
                let heads = choice.arms.iter().map(|arm| (&arm.pat, syntax::guard(arm)));
                let body = |this: &mut Self, index: usize| this.value(&choice.arms[index].body);
                self.choice(&choice.expr, &Vec::from_iter(heads), body)
            }
            Expr::Loop(repeat) => self.repeat(name(&repeat.label), &repeat.body, |_| Vec::new()),
            Expr::While(repeat) => self.repeat(name(&repeat.label), &repeat.body, |this| {
                this.condition(&repeat.cond)
            }),
            Expr::ForLoop(repeat) => {
                let items = self.items(&repeat.expr);
                self.repeat(name(&repeat.label), &repeat.body, |this| {
                    let exhausted = this.frontier.clone();
                    this.bind(&repeat.pat, &items);
                    exhausted
                })
            }
            other => self.leave(other),
        }
    }

    /// Follows the expression, if it is a jump.
    fn leave(&mut self, jump: &Expr) -> Loans {
        match jump {
            Expr::Return(jump) => {
                let mut loans = self.each(jump.expr.as_deref(), Self::value);
                // `return &local` is a mistake, which rustc should report once.
                let is_reference = matches!(self.program.output, syn::Type::Reference(_));
                loans.retain(|it| {
                    is_reference && self.enclosure.is_none() && matches!(it, Loan::Of(_))
                });
                self.graph.returned.extend(loans.iter().map(|it| it.var()));
            }
            Expr::Break(jump) => {
                let loans = self.each(jump.expr.as_deref(), Self::value);
                let from = take(&mut self.frontier);
                if let Some(exit) = self.exit(&jump.label) {
                    exit.breaks.extend(from);
                    exit.loans.extend(loans);
                }
            }
            Expr::Continue(jump) => {
                if let Some(head) = self.exit(&jump.label).and_then(|exit| exit.head) {
                    self.jump(head);
                }
            }
            _ => return Loans::new(),
        }
        self.frontier.clear();
        Loans::new()
    }

    /// What a jump with this label leaves. One without leaves the innermost loop.
    fn exit(&mut self, label: &Option<Lifetime>) -> Option<&mut Exit> {
        self.exits.iter_mut().rfind(|exit| match label {
            Some(_) => exit.label == *label,
            None => exit.head.is_some(),
        })
    }

    pub(super) fn breakable(
        &mut self,
        label: Option<Lifetime>,
        head: Option<usize>,
        inside: impl FnOnce(&mut Self) -> Loans,
    ) -> Loans {
        self.exits.push(Exit {
            label,
            head,
            ..Exit::default()
        });
        let loans = inside(self);
        let exit = self.exits.pop().expect("it was pushed above");
        self.join(exit.breaks);
        [loans, exit.loans].concat()
    }

    /// `test` gives the nodes from which the loop ends by itself.
    fn repeat(
        &mut self,
        label: Option<Lifetime>,
        body: &syn::Block,
        test: impl FnOnce(&mut Self) -> Vec<usize>,
    ) -> Loans {
        let head = self.add(Event::Pass);
        self.breakable(label, Some(head), |this| {
            let ended = test(this);
            this.plain_block(body);
            this.jump(head);
            this.frontier = ended;
            Loans::new()
        })
    }

    pub(super) fn either(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self) -> Loans,
        otherwise: impl FnOnce(&mut Self) -> Loans,
    ) -> Loans {
        let failed = self.condition(condition);
        let loans = then(self);
        let after_then = replace(&mut self.frontier, failed);
        let loans = [loans, otherwise(self)].concat();
        self.join(after_then);
        loans
    }

    /// Goes on where the condition holds, and gives the nodes after which it does not.
    pub(super) fn condition(&mut self, condition: &Expr) -> Vec<usize> {
        match bare(condition) {
            Expr::Let(test) => self.test(&test.pat, &test.expr),
            Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
                [self.condition(&both.left), self.condition(&both.right)].concat()
            }
            other => {
                self.copied(other);
                self.frontier.clone()
            }
        }
    }
}
