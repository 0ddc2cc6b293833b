//! The steps of patterns, branches and loops.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lifetime, Pat, Stmt};
use unawait_transform::{Lifted, Taken, Word};

use super::{Branch, Exit, Step, Target, Writer, bare};
use crate::source::{Extent, abridged, last_name};

/// The question of a `for` loop.
pub const NEXT_ITEM: &str = "asks for the next item";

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
        let (question, ways) = (question.to_owned(), answers.collect());
        self.steps.push(Step::Branch(Branch { question, ways }));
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

    /// Code as the source has it, in backticks.
    fn quoted(&self, code: &impl Spanned) -> String {
        format!("`{}`", abridged(self.source.excerpt(Extent::of(code))))
    }

    /// Whether the transform has left this code as it was written, with no await or macro taken out.
    fn is_as_written(&self, code: TokenStream) -> bool {
        code.into_iter().all(|token| {
            self.line_of(token.span()).is_some()
                && match token {
                    TokenTree::Group(group) => self.is_as_written(group.stream()),
                    TokenTree::Ident(name) => match self.lifted.words.get(&name) {
                        Some(&Word::Variable(var, _)) => !self.lifted.variables[var].temporary,
                        word => word.is_none(),
                    },
                    _ => true,
                }
        })
    }

    /// An expression in backticks, if the transform has left it so.
    fn as_written(&self, value: &Expr) -> Option<String> {
        let value = bare(value);
        (self.is_as_written(value.to_token_stream())).then(|| self.quoted(value))
    }

    /// Such as "tests `n > 3`".
    pub(super) fn question(&self, verb: &str, value: &Expr) -> String {
        let value = self.as_written(value).unwrap_or("a value".to_owned());
        format!("{verb} {value}")
    }

    /// The name of a variant that the transform has made up, as for each branch of a `select!`.
    fn made_up<'p>(&self, pat: &'p Pat) -> Option<&'p syn::PathSegment> {
        let (Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Path(syn::PatPath { path, .. })) = pat
        else {
            return None;
        };
        let is_written = self.line_of(path.segments[0].ident.span()).is_some();
        path.segments.last().filter(|_| !is_written)
    }

    /// A pattern as an answer.
    fn pattern(&self, pat: &Pat) -> String {
        match (self.made_up(pat), self.line_of(pat.span())) {
            (Some(variant), _) => format!("`{}`", variant.ident),
            (None, _) if self.binds_a_temporary(pat) => match pat {
                Pat::Ident(syn::PatIdent {
                    subpat: Some((_, written)),
                    ..
                }) => self.pattern(written),
                _ => "`_`".to_owned(),
            },
            (None, Some(_)) => self.quoted(pat),
            (None, None) => "`else`".to_owned(),
        }
    }

    /// If what is matched has to wait with an arm, the transform writes `rest => ..` for `_ => ..`, and
    /// `rest @ Err(_) => ..` for `Err(_) => ..`.
    fn binds_a_temporary(&self, pat: &Pat) -> bool {
        let is_temporary = |&var: &usize| self.lifted.variables[var].temporary;
        matches!(pat, Pat::Ident(_)) && self.bindings(pat).iter().any(is_temporary)
    }

    /// The two answers of an `if let`, a `while let` or a `let … else`.
    pub(super) fn matches_or_not(&self, pat: &Pat) -> [String; 2] {
        let other = match inside_some(pat) {
            Some(inside) if self.matches_all(inside) => "`None`",
            _ => "`else`",
        };
        [self.pattern(pat), other.to_owned()]
    }

    fn matches_all(&self, pat: &Pat) -> bool {
        match pat {
            Pat::Wild(_) => true,
            Pat::Ident(name) => name.subpat.is_none() && !self.bindings(pat).is_empty(),
            Pat::Reference(inner) => self.matches_all(&inner.pat),
            Pat::Tuple(tuple) => tuple.elems.iter().all(|it| self.matches_all(it)),
            _ => false,
        }
    }

    /// The two answers of a `for` loop with this pattern.
    pub(super) fn item_or_not(&self, pat: &Pat) -> [String; 2] {
        let item = match self.line_of(pat.span()) {
            Some(_) => abridged(self.source.excerpt(Extent::of(pat))),
            None => "_".to_owned(),
        };
        [format!("`Some({item})`"), "`None`".to_owned()]
    }

    /// Goes on where the condition holds, and else jumps to `failed`.
    pub(super) fn condition(&mut self, condition: &Expr, keyword: Span, failed: Target) {
        let (question, ways, test) = match bare(condition) {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) && has_let(condition) => {
                self.condition(&both.left, keyword, failed);
                return self.condition(&both.right, keyword, failed);
            }
            Expr::Let(test) if matches!(self.word(&test.expr), Some(Word::Next)) => {
                let ways = self.item_or_not(inside_some(&test.pat).unwrap_or(&test.pat));
                (NEXT_ITEM.to_owned(), ways, Some(test))
            }
            Expr::Let(test) => {
                let ways = self.matches_or_not(&test.pat);
                (self.question("matches", &test.expr), ways, Some(test))
            }
            _ => (
                self.question("tests", condition),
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
        self.branch(&question, &ways, |this, way| {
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

    /// A guard is part of its arm's answer, so the arm that is chosen is the one that runs. A guard
    /// that awaits has an answer of its own, after which the value is matched again.
    pub(super) fn choice(&mut self, choice: &syn::ExprMatch) {
        let matched = self.matched(&choice.expr);
        let (mut answers, mut ways) = (Vec::new(), Vec::new());
        let mut question = self.question("matches", &choice.expr);
        for arm in choice.arms.iter().filter(|arm| !self.is_never(&arm.body)) {
            let mut answer = self.pattern(&arm.pat);
            if self.made_up(&arm.pat).is_some() {
                question = "goes on in the branch that has won".to_owned();
                answer += " wins";
            }
            if let Some((_, guard)) = &arm.guard {
                let test = self.as_written(guard).unwrap_or("`..`".to_owned());
                answer = format!("{} if {}", answer.trim_end_matches('`'), &test[1..]);
                if let Some(leaving) = self.leaves_to_await(guard) {
                    answers.push(format!("{answer} has yet to await"));
                    ways.push((arm, Some(leaving)));
                }
            }
            answers.push(answer);
            ways.push((arm, None));
        }
        self.at(choice.match_token.span);
        self.branch(&question, &answers, |this, index| match ways[index] {
            (_, Some(leaving)) => this.visit_block(leaving),
            (arm, None) => this.scope(|this| this.enter(arm, matched)),
        });
    }

    /// The transform writes such a guard as `if is_new { ..; break 'guard } else { verdict }`.
    fn leaves_to_await<'e>(&self, guard: &'e Expr) -> Option<&'e syn::Block> {
        let Expr::If(test) = bare(guard) else {
            return None;
        };
        let leaves = matches!(
            test.then_branch.stmts.last(),
            Some(Stmt::Expr(Expr::Break(_), _))
        );
        leaves.then_some(&test.then_branch)
    }

    fn enter(&mut self, arm: &syn::Arm, matched: Option<(usize, Taken)>) {
        let guard = arm.guard.as_ref().map(|it| &*it.1);
        let guard = guard.filter(|it| self.leaves_to_await(it).is_none());
        self.at(arm.pat.span());
        if let Some(guard) = guard.filter(|it| !has_let(it)) {
            self.visit_expr(guard);
        }
        self.bind(Some(&arm.pat), matched);
        for test in guard.into_iter().flat_map(lets) {
            let matched = self.matched(&test.expr);
            self.bind(Some(&test.pat), matched);
        }
        self.tail(&arm.body);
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

/// The `x` of `Some(x)`.
fn inside_some(pat: &Pat) -> Option<&Pat> {
    match pat {
        Pat::TupleStruct(variant) if last_name(&variant.path) == "Some" => variant.elems.first(),
        _ => None,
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
