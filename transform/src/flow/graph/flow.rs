//! The edges: branches, loops and jumps.

use std::mem::{replace, take};

use syn::{Expr, Lifetime};

use super::{Builder, Event, Exit, Loan, Loans};
use crate::syntax::bare;

impl Builder<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> Loans {
        let name = |label: &Option<syn::Label>| label.as_ref().map(|label| label.name.clone());
        match expr {
            Expr::Block(inner) => self.breakable(name(&inner.label), None, |this| {
                this.plain_block(&inner.block)
            }),
            Expr::Unsafe(inner) => self.plain_block(&inner.block),
            Expr::If(branch) => self.either(
                &branch.cond,
                |this| this.plain_block(&branch.then_branch),
                |this| {
                    branch
                        .else_branch
                        .iter()
                        .flat_map(|(_, otherwise)| this.value(otherwise))
                        .collect()
                },
            ),
            Expr::Match(choice) => {
                let heads = choice
                    .arms
                    .iter()
                    .map(|arm| (&arm.pat, arm.guard.as_ref().map(|(_, guard)| &**guard)));
                self.choice(&choice.expr, &Vec::from_iter(heads), |this, index| {
                    this.value(&choice.arms[index].body)
                })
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
            jump => {
                self.leave(jump);
                self.frontier.clear();
                Loans::new()
            }
        }
    }

    fn leave(&mut self, jump: &Expr) {
        match jump {
            Expr::Return(jump) => {
                let loans: Loans = jump
                    .expr
                    .iter()
                    .flat_map(|value| self.value(value))
                    .collect();
                if self.enclosure.is_none()
                    && matches!(self.program.output, syn::Type::Reference(_))
                {
                    self.graph.returned.extend(
                        loans
                            .iter()
                            .filter(|loan| matches!(loan, Loan::Of(_)))
                            .map(|loan| loan.var()),
                    );
                }
            }
            Expr::Break(jump) => {
                let loans: Loans = jump
                    .expr
                    .iter()
                    .flat_map(|value| self.value(value))
                    .collect();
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
            _ => {}
        }
    }

    fn exit(&mut self, label: &Option<Lifetime>) -> Option<&mut Exit> {
        self.exits.iter_mut().rfind(|exit| {
            if label.is_some() {
                exit.label == *label
            } else {
                exit.head.is_some()
            }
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
            breaks: Vec::new(),
            loans: Loans::new(),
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
