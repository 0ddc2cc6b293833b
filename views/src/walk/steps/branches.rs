//! The steps of patterns, branches and loops.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lifetime, Pat, Stmt};
use unawait_transform::{Lifted, Taken, Word};

use super::{Exit, ITEMS, Step, Target, Writer, bare};
use crate::source::{Extent, abridged};

impl Writer<'_> {
    /// Asks the question. `way` writes the steps of each answer, after which they meet.
    pub(super) fn branch(
        &mut self,
        question: &str,
        ways: &[String],
        mut way: impl FnMut(&mut Self, usize),
    ) {
        let (targets, end) = (
            Vec::from_iter(ways.iter().map(|_| self.target())),
            self.target(),
        );
        let answers = ways.iter().cloned().zip(targets.iter().map(|it| it.0));
        self.steps
            .push(Step::Branch(question.to_owned(), answers.collect()));
        for (index, target) in targets.into_iter().enumerate() {
            self.mark(target);
            way(self, index);
            self.jump(end);
        }
        self.mark(end);
    }

    /// The variables that a pattern binds, in the order of their declaration.
    pub(super) fn bindings(&self, pat: &Pat) -> Vec<usize> {
        struct Finder<'a>(&'a Lifted, Vec<usize>);
        impl Visit<'_> for Finder<'_> {
            fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
                visit::visit_pat_ident(self, pat);
                match self.0.words.get(&pat.ident) {
                    Some(Word::Variable(var, _)) if !self.1.contains(var) => self.1.push(*var),
                    _ => {}
                }
            }
        }
        let mut finder = Finder(self.lifted, Vec::new());
        finder.visit_pat(pat);
        finder.1
    }

    /// Evaluates a value that patterns match. What they take of it waits until one has.
    pub(super) fn matched(&mut self, value: &Expr) -> Option<(usize, Taken)> {
        let start = self.steps.len();
        self.visit_expr(value);
        let [.., Step::Take(var, taken)] = self.steps[start..] else {
            return None;
        };
        self.steps.pop();
        Some((var, taken))
    }

    /// Makes the bindings of the pattern that has matched, or none if no pattern has.
    pub(super) fn bind(&mut self, pat: Option<&Pat>, matched: Option<(usize, Taken)>) {
        let bindings = pat.map_or(Vec::new(), |pat| self.bindings(pat));
        let taken = matched.filter(|it| it.1 != Taken::Part || !bindings.is_empty());
        self.steps
            .extend(taken.map(|(var, taken)| Step::Take(var, taken)));
        for var in bindings {
            self.steps.extend([Step::Declare(var), Step::Give(var)]);
        }
    }

    /// A pattern as an answer. The transform writes some of its own, as for a `select!`.
    pub(super) fn pattern(&self, pat: &Pat) -> String {
        let made_up = match pat {
            Pat::TupleStruct(syn::PatTupleStruct { path, .. })
            | Pat::Path(syn::PatPath { path, .. }) => {
                let is_made_up = self.line_of(path.segments[0].ident.span()).is_none();
                path.segments.last().filter(|_| is_made_up)
            }
            _ => None,
        };
        match (made_up, self.line_of(pat.span())) {
            (Some(variant), _) => format!("`{}`", variant.ident),
            (None, Some(_)) => format!("`{}`", abridged(self.source.excerpt(Extent::of(pat)))),
            (None, None) => "anything else".to_owned(),
        }
    }

    /// Goes on where the condition holds, and else jumps to `failed`.
    pub(super) fn condition(&mut self, condition: &Expr, keyword: Span, failed: Target) {
        let (question, ways, test) = match bare(condition) {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) && has_let(condition) => {
                self.condition(&both.left, keyword, failed);
                return self.condition(&both.right, keyword, failed);
            }
            Expr::Let(test) if matches!(self.word(&test.expr), Some(Word::Next)) => {
                (ITEMS.0, ITEMS.1.map(str::to_owned), Some(test))
            }
            Expr::Let(test) => {
                let ways = [self.pattern(&test.pat), "anything else".to_owned()];
                ("matches a value", ways, Some(test))
            }
            _ => (
                "tests a condition",
                ["`true`", "`false`"].map(str::to_owned),
                None,
            ),
        };
        let matched = match test {
            Some(test) => self.matched(&test.expr),
            None => {
                self.visit_expr(condition);
                None
            }
        };
        self.at(keyword);
        self.branch(question, &ways, |this, way| {
            if way == 1 {
                this.bind(None, matched);
                this.jump(failed);
            }
        });
        self.bind(test.map(|test| &*test.pat), matched);
    }

    pub(super) fn conditional(&mut self, choice: &syn::ExprIf) {
        let (failed, end) = (self.target(), self.target());
        self.scope(|this| {
            this.condition(&choice.cond, choice.if_token.span, failed);
            this.visit_block(&choice.then_branch);
        });
        self.jump(end);
        self.mark(failed);
        if let Some((_, otherwise)) = &choice.else_branch {
            self.tail(otherwise);
        }
        self.mark(end);
    }

    /// A guard is part of its arm's answer, so the arm that is chosen is the one that runs.
    pub(super) fn choice(&mut self, choice: &syn::ExprMatch) {
        let matched = self.matched(&choice.expr);
        let arms = Vec::from_iter(choice.arms.iter().filter(|arm| !self.is_never(&arm.body)));
        let way = |arm: &&syn::Arm| match arm.guard {
            Some(_) => self.pattern(&arm.pat) + ", and its guard holds",
            None => self.pattern(&arm.pat),
        };
        let ways = Vec::from_iter(arms.iter().map(way));
        self.at(choice.match_token.span);
        self.branch("matches a value", &ways, |this, index| {
            this.scope(|this| {
                this.at(arms[index].pat.span());
                this.bind(Some(&arms[index].pat), matched);
                for test in arms[index].guard.iter().flat_map(|it| lets(&it.1)) {
                    let matched = this.matched(&test.expr);
                    this.bind(Some(&test.pat), matched);
                }
                this.tail(&arms[index].body);
            });
        });
    }

    fn is_never(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Block(inner) => {
                matches!(inner.block.stmts.first(), Some(Stmt::Expr(first, _)) if self.is_never(first))
            }
            _ => matches!(self.word(expr), Some(Word::Never)),
        }
    }

    /// `test` is given the target at which the loop ends.
    pub(super) fn repeat(
        &mut self,
        label: &Option<syn::Label>,
        body: &syn::Block,
        test: impl FnOnce(&mut Self, Target),
    ) {
        let head = self.target();
        self.breakable(label, Some(head), |this, end| {
            this.mark(head);
            this.scope(|this| {
                test(this, end);
                this.visit_block(body);
            });
            this.jump(head);
        });
    }

    pub(super) fn breakable(
        &mut self,
        label: &Option<syn::Label>,
        head: Option<Target>,
        inside: impl FnOnce(&mut Self, Target),
    ) {
        let (label, end) = (label.as_ref().map(|it| it.name.clone()), self.target());
        self.exits.push(Exit { label, end, head });
        inside(self, end);
        self.exits.pop();
        self.mark(end);
    }

    pub(super) fn exit(&self, label: &Option<Lifetime>) -> Option<&Exit> {
        self.exits.iter().rfind(|exit| match label {
            Some(_) => exit.label == *label,
            None => exit.head.is_some(),
        })
    }

    /// The right side of `&&` or `||`. The reader is asked only if it matters whether that runs.
    pub(super) fn optional(&mut self, expr: &Expr) {
        let start = self.steps.len();
        self.visit_expr(expr);
        let is_idle = |step: &Step| match step {
            Step::Take(_, taken) => *taken == Taken::Perhaps,
            _ => matches!(step, Step::Open | Step::Close(_) | Step::Line(_)),
        };
        if !self.steps[start..].iter().all(is_idle) {
            let mut steps = self.steps.split_off(start);
            let ways = ["the right side runs", "the left side decides"].map(str::to_owned);
            self.branch("may skip half of a condition", &ways, |this, _| {
                this.steps.append(&mut steps)
            });
        }
    }
}

/// The `let`s of a chain such as `let Some(a) = b && a > 0`.
fn lets(condition: &Expr) -> Vec<&syn::ExprLet> {
    match bare(condition) {
        Expr::Let(test) => vec![test],
        Expr::Binary(both) => [lets(&both.left), lets(&both.right)].concat(),
        _ => Vec::new(),
    }
}

fn has_let(condition: &Expr) -> bool {
    !lets(condition).is_empty()
}
