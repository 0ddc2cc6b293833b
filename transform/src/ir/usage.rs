//! What Rust's grammar alone says of each mention of a variable. Nothing here is a guess.
//!
//! The Reference lists where an expression is used as a place: under `&`, as a receiver, as what is
//! matched, and so on. Anywhere else it is used as a value, and so is moved, copied or reborrowed.

use std::collections::HashMap;

use syn::visit::{self, Visit};
use syn::{Expr, Ident, Pat};

use super::marker::{Known, Marker, Piece};
use super::place::{self, Place};
use super::tree::{Construct, Statement};
use super::{Program, Use, Var, pattern, query, query::Code};
use crate::syntax::{self, call::call_parts};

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
    /// One of them is `move`, other than the outermost.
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
pub struct Usages(HashMap<Var, HashMap<Use, Usage>>);

impl Usage {
    /// Whether the grammar shows that it takes a shared borrow.
    pub fn only_reads(&self) -> bool {
        matches!(self.how, How::Shared | How::Formatted) || self.around.is_shown
    }

    /// Whether it is used by value, and no macro may throw that use away.
    pub fn is_evident_value(&self) -> bool {
        matches!(self.how, How::Value) && !self.around.in_macro
    }

    /// Whether it is the `x` of `x = value`.
    pub fn is_store(&self) -> bool {
        matches!(self.how, How::Assigned) && self.place.is_whole()
    }

    /// Whether it may give a `mut` variable another value.
    pub fn may_change(&self) -> bool {
        !self.only_reads() && !matches!(self.how, How::Value)
    }
}

impl Usages {
    pub fn of(program: &Program, statements: &[Statement]) -> Usages {
        let mut finder = Finder {
            program,
            usages: Usages::default(),
            around: Around::default(),
            guarded: Vec::new(),
        };
        for statement in statements.iter().flat_map(Statement::all) {
            finder.statement(statement);
        }
        finder.usages
    }

    /// A binding in a pattern has none.
    pub fn get(&self, mention: Use) -> Option<&Usage> {
        self.0.get(&mention.var)?.get(&mention)
    }

    pub fn all(&self) -> impl Iterator<Item = &Usage> {
        self.0.values().flat_map(HashMap::values)
    }

    pub fn of_variable(&self, var: Var) -> impl Iterator<Item = &Usage> {
        self.0.get(&var).into_iter().flat_map(HashMap::values)
    }

    pub fn is_value(&self, mention: Use) -> bool {
        (self.get(mention)).is_some_and(|usage| matches!(usage.how, How::Value))
    }

    /// Those of one variable in some code.
    pub fn within(&self, code: &dyn Code, var: Var) -> Vec<&Usage> {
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

impl Finder<'_> {
    fn statement(&mut self, statement: &Statement) {
        self.around = Around::default();
        let construct = match statement {
            Statement::Nested(nested) => Some(&nested.construct),
            _ => None,
        };
        match construct {
            Some(Construct::Match(value, arms)) => {
                let heads = arms.iter().map(|arm| (&arm.pat, arm.guard.as_ref()));
                self.choice(value, heads.collect());
            }
            Some(Construct::LetElse(pat, value, _)) => self.matched(value, pat, Matcher::LetElse),
            _ => statement.code().iter().for_each(|code| code.accept(self)),
        }
    }

    /// Notes an expression that is used as a place, and visits what is evaluated on the way to that.
    fn used(&mut self, expr: &Expr, how: How) {
        if let Some(place) = Place::of(self.program, expr) {
            let mut around = self.around;
            around.in_own_guard = self.guarded.contains(&place.root.var);
            let of_variable = self.usages.0.entry(place.root.var).or_default();
            of_variable.insert(place.root, Usage { place, how, around });
        }
        match (
            place::root(expr),
            place::hold(self.program, place::root(expr)),
        ) {
            (Expr::Path(_), _) => {}
            (_, Some((_, value))) | (value, None) => self.visit_expr(value),
        }
        self.values(place::indices(expr));
    }

    fn values<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        values.into_iter().for_each(|value| self.visit_expr(value));
    }

    fn matched(&mut self, value: &Expr, pat: &Pat, by: Matcher) {
        self.tested(value, &[(pat, None)], by);
    }

    fn tested(&mut self, value: &Expr, heads: &[(&Pat, Option<&Expr>)], by: Matcher) {
        let patterns = heads.iter().map(|(pat, _)| (*pat).clone());
        let guarded = (heads.iter()).filter_map(|(pat, guard)| guard.map(|_| (*pat).clone()));
        let how = How::Matched {
            patterns: patterns.collect(),
            guarded: guarded.collect(),
            by,
        };
        self.used(value, how);
    }

    /// A `match`, up to the bodies of its arms.
    fn choice(&mut self, value: &Expr, heads: Vec<(&Pat, Option<&Expr>)>) {
        self.tested(value, &heads, Matcher::Match);
        self.around.is_conditional = true;
        for (pat, guard) in heads {
            let outside = self.guarded.len();
            self.guarded.extend(pattern::of_arm(pat, guard));
            self.values(guard);
            self.guarded.truncate(outside);
        }
    }

    /// One argument of a known macro, which may be somebody else's and do anything with it.
    fn argument(&mut self, known: &Known, index: usize, argument: &Expr) {
        let (place, is_shared) = match argument {
            Expr::Reference(borrow) => (&*borrow.expr, borrow.mutability.is_none()),
            value => (value, false),
        };
        (self.around.in_macro, self.around.is_conditional) = (true, true);
        self.around.is_shown = is_shared
            && Place::of(self.program, place).is_some()
            && query::mentions(place).len() == 1;
        // Only a borrowed argument can be a `{name}`, so a long `vec!` is not searched for one.
        let is_it = |piece: &Piece| matches!(piece, Piece::Capture(_, at) if *at == index);
        match is_shared && !known.shows_address && known.pieces.iter().any(is_it) {
            true => self.used(place, How::Formatted),
            false => self.used(place, How::Other),
        }
    }

    fn marker(&mut self, marker: &Marker, operands: Vec<&Expr>) {
        use Marker::{Assumed, BeginCall, Combinator, FinishCall, Iterate, Moved, Outcome};
        self.around.in_macro |= matches!(marker, Marker::Unknown(_));
        self.around.in_block |= matches!(marker, BeginCall(_) | Combinator(_));
        for (index, operand) in operands.into_iter().enumerate() {
            match marker {
                Marker::Known(known) => self.argument(known, index, operand),
                Marker::Unknown(_) => self.used(operand, How::Tokens),
                BeginCall(call) => self.used(operand, How::Receiver(call.name().cloned())),
                FinishCall(_) | Outcome(_) | Moved | Assumed(_) | Combinator(_) => {
                    self.visit_expr(operand);
                }
                Iterate if index == 1 => self.visit_expr(operand),
                _ => self.used(operand, How::Other),
            }
        }
    }

    /// Visits the parts of an expression. What it changes of `around` holds until that ends.
    fn parts(&mut self, expr: &Expr) {
        if let Some(marker) = self.program.marker(expr) {
            return self.marker(&marker, syntax::arguments(expr));
        }
        if let Some((receiver, method, arguments)) = call_parts(expr) {
            self.used(receiver, How::Receiver(method.cloned()));
            return self.values(arguments);
        }
        match expr {
            Expr::Reference(it) if it.mutability.is_none() => self.used(&it.expr, How::Shared),
            Expr::Reference(borrow) => self.used(&borrow.expr, How::Other),
            Expr::RawAddr(address) => self.used(&address.expr, How::Other),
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
                self.values(literal.fields.iter().map(|field| &field.expr));
                let given = literal.fields.iter().map(|field| field.member.clone());
                if let Some(base) = &literal.rest {
                    self.used(base, How::Base(literal.path.clone(), given.collect()));
                }
            }
            Expr::Let(test) => self.matched(&test.expr, &test.pat, Matcher::IfLet),
            Expr::Match(choice) => {
                let heads = choice.arms.iter().map(|arm| (&arm.pat, syntax::guard(arm)));
                self.choice(&choice.expr, heads.collect());
                self.values(choice.arms.iter().map(|arm| &*arm.body));
            }
            _ => {
                let is_closure = matches!(expr, Expr::Closure(_) | Expr::Async(_));
                let is_lazy = matches!(expr, Expr::Binary(binary) if syntax::is_lazy(&binary.op));
                self.around.inner_move |= self.around.closures > 0 && syntax::is_move(expr);
                self.around.closures += usize::from(is_closure);
                self.around.is_conditional |= is_closure || is_lazy || syntax::is_construct(expr);
                visit::visit_expr(self, expr);
            }
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let outside = self.around;
        match place::is_place(self.program, expr) {
            true => self.used(expr, How::Value),
            false => self.parts(expr),
        }
        self.around = outside;
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return };
        match (pattern::simple(&local.pat), &init.diverge) {
            (Some(_), None) => self.visit_expr(&init.expr),
            (_, None) => self.matched(&init.expr, &local.pat, Matcher::Let),
            (_, Some(_)) => self.matched(&init.expr, &local.pat, Matcher::LetElse),
        }
        self.values(init.diverge.iter().map(|(_, otherwise)| &**otherwise));
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
