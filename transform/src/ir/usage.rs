//! What Rust's grammar alone says of each mention of a variable. Nothing here is a guess.
//!
//! The Reference lists where an expression is used as a place: under `&`, as a receiver, as what is
//! matched, and so on. Anywhere else it is used as a value, and so is moved, copied or reborrowed.

use std::collections::{HashMap, HashSet};

use syn::visit::{self, Visit};
use syn::{Expr, Ident, Pat};

use super::marker::{Marker, Piece};
use super::place::{self, Place};
use super::tree::{Construct, Statement};
use super::{Program, Use, Var, pattern, query};
use crate::syntax::{self, bare};

#[derive(Clone)]
pub struct Usage {
    pub place: Place,
    pub how: How,
    pub around: Around,
}

#[derive(Clone)]
pub enum How {
    Value,
    /// Under `&`, or in a comparison.
    Shared,
    /// The left side of `=`.
    Assigned,
    /// The left side of `+=` and the like.
    Updated,
    /// The receiver of this method, or else what is called.
    Receiver(Option<Ident>),
    /// `guarded` repeats the patterns that have a guard.
    Matched {
        patterns: Vec<Pat>,
        guarded: Vec<Pat>,
        by: Matcher,
    },
    /// `Name { given, ..base }`
    Base(syn::Path, Vec<syn::Member>),
    /// A format string names it.
    Formatted,
    /// It is among the tokens of an unknown macro.
    Tokens,
    /// Under `&mut`, or any other use as a place.
    Other,
}

/// What tests a pattern. In a closure, each captures by rules of its own.
#[derive(Clone, Copy)]
pub enum Matcher {
    Let,
    LetElse,
    IfLet,
    Match,
}

#[derive(Clone, Copy, Default)]
pub struct Around {
    /// How many closures and `async` blocks are around it.
    pub closures: usize,
    /// The outermost of them is `move`.
    pub in_move: bool,
    /// Another of them is `move`.
    pub inner_move: bool,
    /// A macro is around it, which may throw it away.
    pub in_macro: bool,
    /// That macro is known, and borrows it to format it or compare it.
    pub is_shown: bool,
    /// It is in a block of ours that outlasts the arm: that of a `select!`, a `join!` or a begun call.
    pub in_block: bool,
    /// Its statement may end without evaluating it.
    pub is_conditional: bool,
    /// It is in the guard of the arm that binds it.
    pub in_own_guard: bool,
}

#[derive(Default)]
pub struct Usages(HashMap<Use, Usage>);

impl Usage {
    /// Whether the grammar shows that it takes a shared borrow.
    pub fn only_reads(&self) -> bool {
        matches!(self.how, How::Shared | How::Formatted) || self.around.is_shown
    }
}

impl Usages {
    pub fn of(program: &Program, statements: &[Statement]) -> Usages {
        let mut finder = Finder::new(program);
        for statement in statements {
            statement.each(&mut |statement| finder.statement(statement));
        }
        finder.usages
    }

    /// A binding in a pattern has none.
    pub fn get(&self, mention: Use) -> Option<&Usage> {
        self.0.get(&mention)
    }

    pub fn all(&self) -> impl Iterator<Item = &Usage> {
        self.0.values()
    }

    pub fn of_variable(&self, var: Var) -> impl Iterator<Item = &Usage> {
        self.all().filter(move |usage| usage.place.root.var == var)
    }

    pub fn is_value(&self, mention: Use) -> bool {
        (self.get(mention)).is_some_and(|usage| matches!(usage.how, How::Value))
    }

    /// Those of one variable in some code.
    pub fn within(&self, code: &impl query::Code, var: Var) -> Vec<&Usage> {
        let mentions = query::mentions(code).into_iter();
        (mentions.filter(|mention| mention.var == var))
            .filter_map(|mention| self.get(mention))
            .collect()
    }
}

struct Finder<'a> {
    program: &'a Program,
    usages: Usages,
    around: Around,
    /// The bindings of the arms whose guards are open.
    guarded: Vec<Var>,
}

impl<'a> Finder<'a> {
    fn new(program: &'a Program) -> Finder<'a> {
        let (usages, around, guarded) = Default::default();
        Finder {
            program,
            usages,
            around,
            guarded,
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Nested(nested) => match &nested.construct {
                Construct::Match(value, arms) => {
                    let heads = arms.iter().map(|arm| (&arm.pat, arm.guard.as_ref()));
                    self.choice(value, heads.collect());
                }
                Construct::LetElse(pat, value, _) => self.matched(value, pat, Matcher::LetElse),
                construct => construct
                    .heads()
                    .into_iter()
                    .for_each(|head| self.visit_expr(head)),
            },
            other => other
                .code()
                .iter()
                .for_each(|code| query::Code::accept(code, self)),
        }
    }

    fn used(&mut self, expr: &Expr, how: How) {
        if let Some(place) = Place::of(self.program, expr) {
            let in_own_guard = self.guarded.contains(&place.root.var);
            let around = Around {
                in_own_guard,
                ..self.around
            };
            self.usages
                .0
                .insert(place.root, Usage { place, how, around });
        }
        self.inside_place(expr);
    }

    /// Visits what a place evaluates on the way: its indices, and any value at its root.
    fn inside_place(&mut self, expr: &Expr) {
        match (bare(expr), place::base(expr)) {
            (Expr::Index(index), _) => {
                self.inside_place(&index.expr);
                self.visit_expr(&index.index);
            }
            (_, Some(base)) => self.inside_place(base),
            (held, _) if place::is_hold(self.program, held) => {
                self.visit_expr(syntax::arguments(held)[1])
            }
            (Expr::Path(_), _) => {}
            (value, _) => self.visit_expr(value),
        }
    }

    fn matched(&mut self, value: &Expr, pat: &Pat, by: Matcher) {
        let patterns = vec![pattern::bare(pat).clone()];
        self.used(
            value,
            How::Matched {
                patterns,
                guarded: Vec::new(),
                by,
            },
        );
    }

    fn choice(&mut self, value: &Expr, heads: Vec<(&Pat, Option<&Expr>)>) {
        let patterns: Vec<Pat> = heads.iter().map(|(pat, _)| (*pat).clone()).collect();
        let guarded = heads
            .iter()
            .filter_map(|(pat, guard)| guard.map(|_| (*pat).clone()))
            .collect();
        self.used(
            value,
            How::Matched {
                patterns,
                guarded,
                by: Matcher::Match,
            },
        );
        for (pat, guard) in heads {
            let outside = self.guarded.len();
            for link in guard.into_iter().flat_map(syntax::conjuncts) {
                self.guarded.extend(pattern::bindings(pat));
                self.within(
                    |around| around.is_conditional = true,
                    |this| this.visit_expr(link),
                );
                if let Expr::Let(test) = link {
                    self.guarded.extend(pattern::bindings(&test.pat));
                }
            }
            self.guarded.truncate(outside);
        }
    }

    fn within(&mut self, change: impl FnOnce(&mut Around), inside: impl FnOnce(&mut Self)) {
        let outside = self.around;
        change(&mut self.around);
        inside(self);
        self.around = outside;
    }

    fn marker(&mut self, marker: &Marker, operands: Vec<&Expr>) {
        let mut formatted = HashSet::new();
        if let Marker::Known(known) = marker {
            formatted.extend(known.pieces.iter().filter_map(|piece| match piece {
                Piece::Capture(_, index) if !known.shows_address => Some(*index),
                _ => None,
            }));
        }
        for (index, operand) in operands.into_iter().enumerate() {
            match (marker, operand) {
                (Marker::Known(_), _) => {
                    let how = match formatted.contains(&index) {
                        true => How::Formatted,
                        false => How::Other,
                    };
                    let place = match operand {
                        Expr::Reference(borrow) => &borrow.expr,
                        value => value,
                    };
                    let is_shown = matches!(operand, Expr::Reference(borrow) if borrow.mutability.is_none())
                        && Place::of(self.program, place).is_some()
                        && super::query::mentions(place).len() == 1;
                    let in_macro = |around: &mut Around| {
                        (around.in_macro, around.is_conditional, around.is_shown) =
                            (true, true, is_shown)
                    };
                    self.within(in_macro, |this| this.used(place, how));
                }
                (Marker::Unknown(_), _) => {
                    self.within(
                        |around| around.in_macro = true,
                        |this| this.used(operand, How::Tokens),
                    );
                }
                (Marker::BeginCall(call), _) => self.within(
                    |around| around.in_block = true,
                    |this| this.used(operand, How::Receiver(call.name().cloned())),
                ),
                (
                    Marker::FinishCall(_) | Marker::Outcome(_) | Marker::Moved | Marker::Assumed(_),
                    _,
                ) => self.visit_expr(operand),
                (Marker::Combinator(_), _) => self.within(
                    |around| around.in_block = true,
                    |this| this.visit_expr(operand),
                ),
                (Marker::Iterate, _) if index == 1 => self.visit_expr(operand),
                _ => self.used(operand, How::Other),
            }
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let conditional = |around: &mut Around| around.is_conditional = true;
        if place::is_place(self.program, expr) {
            return self.used(expr, How::Value);
        }
        if let Some(marker) = self.program.marker(expr) {
            return self.marker(&marker, syntax::arguments(expr));
        }
        match expr {
            Expr::Reference(borrow) if borrow.mutability.is_none() => {
                self.used(&borrow.expr, How::Shared)
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => self.used(expr, How::Other),
            Expr::MethodCall(call) => {
                self.used(&call.receiver, How::Receiver(Some(call.method.clone())));
                call.args
                    .iter()
                    .for_each(|argument| self.visit_expr(argument));
            }
            Expr::Call(call) => {
                self.used(&call.func, How::Receiver(None));
                call.args
                    .iter()
                    .for_each(|argument| self.visit_expr(argument));
            }
            Expr::Assign(assignment) => {
                self.visit_expr(&assignment.right);
                self.used(&assignment.left, How::Assigned);
            }
            Expr::Binary(binary) if syntax::is_comparison(&binary.op) => {
                self.used(&binary.left, How::Shared);
                self.used(&binary.right, How::Shared);
            }
            Expr::Binary(binary) if syntax::is_compound_assignment(&binary.op) => {
                self.used(&binary.left, How::Updated);
                self.visit_expr(&binary.right);
            }
            Expr::Struct(literal) => {
                literal
                    .fields
                    .iter()
                    .for_each(|field| self.visit_expr(&field.expr));
                let given = literal.fields.iter().map(|field| field.member.clone());
                if let Some(base) = &literal.rest {
                    self.used(base, How::Base(literal.path.clone(), given.collect()));
                }
            }
            Expr::Let(test) => self.matched(&test.expr, &test.pat, Matcher::IfLet),
            Expr::Match(choice) => {
                let heads = (choice.arms.iter())
                    .map(|arm| (&arm.pat, arm.guard.as_ref().map(|(_, guard)| &**guard)));
                self.choice(&choice.expr, heads.collect());
                self.within(conditional, |this| {
                    choice
                        .arms
                        .iter()
                        .for_each(|arm| this.visit_expr(&arm.body))
                });
            }
            Expr::Closure(syn::ExprClosure { capture, .. })
            | Expr::Async(syn::ExprAsync { capture, .. }) => {
                let enter = |around: &mut Around| {
                    around.in_move |= around.closures == 0 && capture.is_some();
                    around.inner_move |= around.closures > 0 && capture.is_some();
                    (around.closures, around.is_conditional) = (around.closures + 1, true);
                };
                self.within(enter, |this| visit::visit_expr(this, expr));
            }
            _ if syntax::is_construct(expr)
                || matches!(expr, Expr::Binary(binary) if syntax::is_lazy(&binary.op)) =>
            {
                self.within(conditional, |this| visit::visit_expr(this, expr));
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return };
        match (pattern::simple(&local.pat), &init.diverge) {
            (Some(_), None) => self.visit_expr(&init.expr),
            (_, None) => self.matched(&init.expr, &local.pat, Matcher::Let),
            (_, Some(_)) => self.matched(&init.expr, &local.pat, Matcher::LetElse),
        }
        if let Some((_, otherwise)) = &init.diverge {
            self.within(
                |around| around.is_conditional = true,
                |this| this.visit_expr(otherwise),
            );
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
