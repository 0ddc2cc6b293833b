//! The ways out of an arm, each with the branches that lead to it.

use std::{collections::HashMap, mem::take};

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Lifetime, Pat};

use super::model::Exit;
use super::steps::{Word, steps};
use crate::ir::marker::{Family, Marker};
use crate::ir::{Role, Use, pattern};
use crate::plan::{Plan, Returning};
use crate::syntax::{self, text};

pub fn exits(plan: &Plan, label: usize) -> Vec<Exit> {
    let arm = &plan.arms[label];
    let (block, words) = steps(plan, &arm.block);
    let mut finder = Finder {
        plan,
        words,
        exits: Vec::new(),
        ways: vec![Way::new()],
        left: 0,
        breaks: Vec::new(),
    };
    if (arm.from.as_ref()).is_some_and(|from| plan.program[from.slot].role == Role::Macro) {
        finder.add(None, vec!["the macro returns".to_owned()]);
    }
    finder.visit_block(&block);
    finder.exits
}

/// The branches that control has taken, outermost first.
type Way = Vec<String>;

struct Finder<'a> {
    plan: &'a Plan,
    words: HashMap<syn::Ident, Word>,
    exits: Vec<Exit>,
    /// The ways to this place. There are none after a jump.
    ways: Vec<Way>,
    /// How many jumps out of the arm there were so far.
    left: usize,
    /// The ways that go on at the end of a labelled block.
    breaks: Vec<(Lifetime, Vec<Way>)>,
}

impl Finder<'_> {
    fn add(&mut self, to: Option<usize>, branches: Way) {
        let exit = Exit { to, branches };
        if !self.exits.contains(&exit) {
            self.exits.push(exit);
        }
    }

    fn leave(&mut self, to: Option<usize>) {
        self.left += 1;
        if self.ways.is_empty() {
            self.ways.push(Way::new());
        }
        for way in take(&mut self.ways) {
            self.add(to, way);
        }
    }

    /// A `?`, or a macro that does the same.
    fn fail(&mut self) {
        let failure = match self.plan.returning {
            Returning::Inside {
                variant: Some("Some"),
            } => "None",
            _ => "Err",
        };
        self.add(None, vec![failure.to_owned()]);
    }

    /// Walks each branch under its name.
    fn branch(&mut self, names: Vec<String>, mut walk: impl FnMut(&mut Self, usize)) {
        self.joining(|this| {
            let (before, mut passing) = (take(&mut this.ways), Vec::new());
            for (index, name) in names.iter().enumerate() {
                this.ways.clone_from(&before);
                this.ways.iter_mut().for_each(|way| way.push(name.clone()));
                walk(this, index);
                passing.append(&mut this.ways);
            }
            this.ways = passing;
        });
    }

    /// Walks a block, at whose end its `break`s arrive too.
    fn labelled(&mut self, label: Option<&Lifetime>, walk: impl FnOnce(&mut Self)) {
        self.joining(|this| {
            walk(this);
            let arriving = this.breaks.extract_if(.., |(to, _)| Some(&*to) == label);
            this.ways.splice(..0, arriving.flat_map(|(_, ways)| ways));
        });
    }

    /// Walks code at whose end ways meet. If none has jumped elsewhere, its branches decide nothing.
    fn joining(&mut self, walk: impl FnOnce(&mut Self)) {
        // Each `if` can double them.
        const MAX_WAYS: usize = 4;
        let (before, jumps) = (self.ways.clone(), (self.left, self.breaks.len()));
        walk(self);
        let is_undecided = jumps == (self.left, self.breaks.len()) && !self.ways.is_empty();
        if is_undecided || self.ways.len() > MAX_WAYS {
            self.ways = before;
        }
    }

    /// Walks code that control may pass by.
    fn aside(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = self.ways.clone();
        walk(self);
        self.ways = before;
    }

    /// What to call the two branches of an `if`.
    fn outcomes(&self, condition: &Expr) -> Vec<String> {
        match condition {
            Expr::Let(test) => vec![self.text(&test.pat), missed(&test.pat)],
            _ => vec!["true".to_owned(), "false".to_owned()],
        }
    }

    fn arm(&self, pat: &Pat, has_guard: bool) -> String {
        self.text(pat) + if has_guard { " if .." } else { "" }
    }

    fn text(&self, pat: &Pat) -> String {
        let mut pat = pat.clone();
        pattern::rewrite(&mut pat, |part| {
            if let Pat::Ident(name) = part
                && let Some(mention) = Use::of_ident(&name.ident)
            {
                name.ident = self.plan[mention.var].ident.clone();
            }
            true
        });
        text::spaced(pat.into_token_stream(), usize::MAX)
    }

    fn marker(&mut self, marker: &Marker, arguments: &[&Expr]) {
        for (index, argument) in arguments.iter().enumerate() {
            self.aside(|this| {
                if index > 0 && matches!(marker, Marker::Outcome(_)) {
                    this.ways = vec![vec!["the macro jumps".to_owned()]];
                }
                this.visit_expr(argument);
            });
        }
        match marker {
            Marker::Known(known) if known.family == Family::Bail => self.leave(None),
            Marker::Known(known) if known.family == Family::Ensure => self.fail(),
            Marker::Known(known) if known.family == Family::Panic => self.ways.clear(),
            Marker::Never => self.ways.clear(),
            _ => {}
        }
    }
}

/// The code that does not suspend has branches too, as in `if done { break }`.
impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if let Some(marker) = self.plan.program.marker(expr) {
            return self.marker(&marker, &syntax::arguments(expr));
        }
        match expr {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            Expr::If(choice) => {
                self.visit_expr(&choice.cond);
                self.branch(self.outcomes(&choice.cond), |this, index| {
                    match (index, &choice.else_branch) {
                        (0, _) => this.visit_block(&choice.then_branch),
                        (_, Some((_, otherwise))) => this.visit_expr(otherwise),
                        (_, None) => {}
                    }
                });
            }
            Expr::Match(choice) => {
                self.visit_expr(&choice.expr);
                let arms = choice.arms.iter();
                let names = arms.map(|arm| self.arm(&arm.pat, arm.guard.is_some()));
                self.branch(names.collect(), |this, index| {
                    this.visit_arm(&choice.arms[index])
                });
            }
            Expr::Block(syn::ExprBlock { label, block, .. }) => self
                .labelled(label.as_ref().map(|it| &it.name), |this| {
                    this.visit_block(block)
                }),
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => {
                self.aside(|this| visit::visit_expr(this, expr))
            }
            Expr::Binary(both) if syntax::is_lazy(&both.op) => {
                self.visit_expr(&both.left);
                self.aside(|this| this.visit_expr(&both.right));
            }
            _ => visit::visit_expr(self, expr),
        }
        match expr {
            Expr::Call(call) => {
                let word = syntax::ident_of(&call.func).and_then(|it| self.words.get(it));
                if let Some(&Word::Await(label, _) | &Word::Goto(label)) = word {
                    self.leave(Some(label));
                }
            }
            Expr::Try(_) => self.fail(),
            Expr::Return(_) => self.leave(None),
            Expr::Break(jump) => {
                let ways = take(&mut self.ways);
                self.breaks.extend(jump.label.clone().map(|to| (to, ways)));
            }
            Expr::Continue(_) => self.ways.clear(),
            _ => {}
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return };
        self.visit_expr(&init.expr);
        if let Some((_, otherwise)) = &init.diverge {
            let names = vec![missed(&local.pat), self.text(&local.pat)];
            self.branch(names, |this, index| {
                if index == 0 {
                    this.visit_expr(otherwise);
                    this.ways.clear();
                }
            });
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// What a value is that the pattern does not match.
fn missed(pat: &Pat) -> String {
    let is_none = pattern::misses_only_none(pat);
    if is_none { "None" } else { "else" }.to_owned()
}
