//! Lowering: makes every suspension point a statement of its own, in Rust's order of evaluation.
//!
//! What was evaluated before a suspension point gets a variable: an *operand* if an expression
//! will consume it, a *temporary* if it is borrowed and lives to the end of its statement.
//!
//! ```text
//! send(make(), &name(), next().await);    let make_operand = make();
//!                                         name_temporary = name();
//!                                         let output = next().await;
//!                                         send(make_operand, &name_temporary, output);
//!                                         drop(name_temporary);
//! ```
//!
//! This file has the state of the pass, and the scopes of temporaries.

pub mod arms;
mod assign;
mod block;
mod branch;
mod call;
mod dead;
mod guard;
pub mod labels;
mod late;
mod loops;
mod names;
mod operands;
mod place;
mod receiver;
mod rest;
mod returns;
mod suspend;
mod unchanged;
mod value;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::mem::{replace, take};

use proc_macro2::Span;
use syn::{Expr, Ident, Stmt};

use crate::ir::query::{self, Code};
use crate::ir::tree::{
    Block, Construct, Kind, Label, LoopLabels, Lowered, Nested, Statement, Target,
};
use crate::ir::{Guess, Program, Role, Shape, Use, Var, marker::Marker, usage::Usages};
use crate::{resolve::Resolved, syntax};

/// `last_uses` are the mentions that may move a value, since nothing reads it afterwards.
pub fn lower(
    program: &mut Program,
    name: &Ident,
    source: &Resolved,
    last_uses: HashSet<Use>,
) -> Lowered {
    let body = syntax::block(source.body.clone());
    let mut lowerer = Lowerer {
        usages: Usages::of(program, &[Statement::Plain(Stmt::Expr(body.clone(), None))]),
        program,
        last_uses,
        macros: 0,
        asked_edition: Cell::new(false),
        loops: HashMap::new(),
        labels: Vec::new(),
        out: Vec::new(),
        temporaries: Vec::new(),
        extended: Vec::new(),
        extends_macro: false,
        ends_macro_early: false,
        in_long_tail: false,
    };
    lowerer.label("Start", Kind::Start, name.span(), String::new());
    let mut root = lowerer.collect(|this| {
        for parameter in &source.parameters {
            this.out.push(Statement::Parameter(parameter.var));
            (this.out).extend(parameter.unpack.clone().map(Statement::Plain));
        }
        let body = this.returning(body);
        this.statement(body, Want::Nothing);
    });
    dead::keep_dead_code(lowerer.program, &mut root);
    (lowerer.program.guesses).extend(lowerer.asked_edition.get().then_some(Guess::Edition));
    Lowered {
        root,
        labels: lowerer.labels,
        overtaking: Vec::new(),
        loops: lowerer.loops,
    }
}

struct Lowerer<'a> {
    program: &'a mut Program,
    last_uses: HashSet<Use>,
    /// Those of the source.
    usages: Usages,
    /// How many macros are around the code.
    macros: usize,
    /// Something has been lowered as only one edition has it.
    asked_edition: Cell<bool>,
    loops: HashMap<usize, LoopLabels>,
    labels: Vec<Label>,
    /// The statements of the current block so far.
    out: Vec<Statement>,
    /// The temporaries that end with the current statement, oldest first.
    temporaries: Vec<Var>,
    /// Those that the current `let` extends to the end of its block.
    extended: Vec<Var>,
    /// The next macro is all that this `let` is given.
    extends_macro: bool,
    /// This `let` would extend the temporaries of a macro that the machine ends with the statement.
    ends_macro_early: bool,
    /// The current statement's temporaries outlive variables of its block.
    in_long_tail: bool,
}

/// What surrounds an expression.
#[derive(Clone, Copy)]
struct Context {
    /// Its temporaries must outlive the statement that it ends up in, so they go in the frame: the
    /// `name()` of `send(&name()).await`.
    hoists: bool,
    /// A `let` extends the temporaries that it borrows: the `make()` of `let view = &make();`.
    extends: bool,
    want: Want,
    /// It is a condition or a tail, whose operands are dropped in turn with its temporaries: see
    /// [`Lowerer::has_operand_before_temporary`].
    is_own_scope: bool,
    /// It is a link in a chain such as `stream::iter(rows).map(load).buffered(4)`.
    is_stream: bool,
}

/// What becomes of a construct's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Want {
    /// It is `()`.
    Nothing,
    /// It is dropped, as in `match next().await { .. };`.
    Dropped,
    /// It is used.
    Value,
}

impl Context {
    /// Nothing surrounds it but its statement.
    const ALONE: Context = Context {
        hoists: false,
        extends: false,
        want: Want::Dropped,
        is_own_scope: false,
        is_stream: false,
    };
    const HOISTING: Context = Context::ALONE.hoisting(true);

    /// The context of an operand that no `let` extends.
    fn inner(self) -> Context {
        Context::ALONE.hoisting(self.hoists)
    }

    /// The context in which a call that no `let` extends evaluates its operands.
    fn of_call(self) -> Context {
        self.inner().own_scope(self.is_own_scope)
    }

    const fn hoisting(self, also: bool) -> Context {
        self.hoisting_only(self.hoists || also)
    }

    const fn hoisting_only(self, hoists: bool) -> Context {
        Context { hoists, ..self }
    }

    fn extending(self, extends: bool) -> Context {
        Context { extends, ..self }
    }

    fn wanting(self, want: Want) -> Context {
        Context { want, ..self }
    }

    fn of_stream(self, is_stream: bool) -> Context {
        Context { is_stream, ..self }
    }

    fn own_scope(mut self, is_own_scope: bool) -> Context {
        self.is_own_scope = is_own_scope;
        self
    }
}

impl Lowerer<'_> {
    fn suspends(&self, code: &dyn Code) -> bool {
        query::suspends(self.program, code)
    }

    fn has_long_temporaries(&self) -> bool {
        self.asked_edition.set(true);
        self.program.edition.has_long_temporaries()
    }

    fn shape(&self, expr: &Expr) -> Shape {
        Shape::of(self.program, expr)
    }

    fn is_place(&self, expr: &Expr) -> bool {
        crate::ir::place::is_place(self.program, expr)
    }

    fn may_have_temporaries(&self, expr: &Expr) -> bool {
        crate::guess::temporaries::may_have_temporaries(self.program, expr)
    }

    fn label(&mut self, name: &str, kind: Kind, span: Span, text: String) -> usize {
        Label::draft(&mut self.labels, name.to_owned(), kind, span, text)
    }

    /// A variable that the source does not have, for what stands at `place`.
    fn hidden(&mut self, stem: Option<String>, kind: &'static str, place: Span, role: Role) -> Var {
        let var = (self.program).declare(Ident::new(kind, place), role, Shape::Unknown);
        self.program[var].name_after(stem, kind);
        var
    }

    /// The same for this value, after which it is named: `price_operand` for `price()`.
    fn hidden_for(&mut self, kind: &'static str, value: &Expr, role: Role) -> Var {
        let var = self.hidden(self.stem(value), kind, self.span_of(value), role);
        self.program[var].shape = self.shape(value);
        var
    }

    /// Where a value stands in the source. A marker's own tokens stand nowhere.
    fn span_of(&self, expr: &Expr) -> Span {
        match (
            self.program.marker(expr).as_deref(),
            syntax::arguments(expr).first(),
        ) {
            (Some(Marker::Known(known)), _) => syntax::last_name(&known.call.path).span(),
            (Some(_), Some(first)) => self.span_of(first),
            (Some(_), None) => self.labels[0].span,
            (None, _) => syntax::own_span(expr),
        }
    }

    /// `var = value;`
    fn store(&mut self, var: Var, value: Expr) {
        let place = self.program.mention(var);
        self.plain(syntax::assignment(place, value));
    }

    fn plain(&mut self, stmt: Stmt) {
        self.out.push(Statement::Plain(stmt));
    }

    fn nested(&mut self, construct: Construct, target: Target, name: &'static str, span: Span) {
        self.out.push(Statement::Nested(Nested {
            target,
            construct,
            name,
            span,
        }));
    }

    /// Makes a block of the statements that `inside` writes.
    fn collect(&mut self, inside: impl FnOnce(&mut Self)) -> Block {
        let outside = take(&mut self.out);
        inside(self);
        Block {
            statements: replace(&mut self.out, outside),
            ..Block::default()
        }
    }

    /// Declares variables in front of the statement at `position`.
    fn declare_at(&mut self, mut position: usize, vars: &[Var]) {
        for (index, &var) in vars.iter().enumerate() {
            if self.program[var].role != Role::Macro {
                self.out.insert(position, Statement::Declare(var));
                position += 1;
                continue;
            }
            // A macro is declared where it starts to run, and what is made after it is younger.
            let mut is_early = false;
            let is_younger = |other: &Var| vars[index..].contains(other);
            let start = self.out[position..].iter().position(|statement| {
                is_early |= statement.all_mentions().iter().any(is_younger);
                matches!(statement, Statement::Suspend(suspend) if suspend.slot == var)
            });
            position += start.filter(|_| !is_early).map_or(0, |start| start + 1);
        }
    }

    /// Opens a scope for temporaries. Unless it `ends` here, it ends with the block.
    fn scoped<R>(&mut self, ends: bool, inside: impl FnOnce(&mut Self) -> R) -> R {
        let (outside, start) = (take(&mut self.temporaries), self.out.len());
        let result = inside(self);
        let temporaries = replace(&mut self.temporaries, outside);
        self.declare_at(start, &temporaries);
        if ends && !temporaries.is_empty() {
            self.out.push(Statement::End(temporaries));
        }
        result
    }

    /// Lowers with `inside` an expression that drops its own temporaries, as a condition does.
    fn closed(&mut self, inside: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.scoped(true, |this| match inside(this) {
            value if this.temporaries.is_empty() || query::is_literal(&value) => value,
            value => this.operand(value),
        })
    }
}
