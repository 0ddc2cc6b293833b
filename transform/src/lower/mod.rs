//! Lowering: makes every suspension point a statement of its own, in Rust's order of evaluation.
//!
//! What was evaluated before a suspension point gets a variable: an *operand* if an expression
//! will consume it, a *temporary* if it is borrowed and lives to the end of its statement.
//! This file has blocks, statements and the scopes of temporaries.

pub mod arms;
mod assign;
mod branch;
mod call;
mod guard;
pub mod labels;
mod loops;
mod place;
mod rest;
mod returns;
mod suspend;
mod value;

use crate::ir::Guess;
use crate::ir::tree::LoopLabels;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::mem::{replace, take};

use proc_macro2::Span;
use syn::{Expr, Stmt, parse_quote};

use crate::guess::methods::{self, Passing};
use crate::ir::Shape;
use crate::ir::marker::Marker;
use crate::ir::pattern;
use crate::ir::query::{self, Code};
use crate::ir::tree::Kind;
use crate::ir::tree::{Block, Construct, Label, Lowered, Nested, Statement, Target};
use crate::ir::usage::Usages;
use crate::ir::{Program, Role, Use, Var};
use crate::resolve::Resolved;
use crate::syntax;

/// `last_uses` are the mentions that may move a value, since nothing reads it afterwards.
pub fn lower(
    program: &mut Program,
    name: &syn::Ident,
    resolved: &Resolved,
    last_uses: HashSet<Use>,
) -> Lowered {
    let body = [Statement::Plain(syntax::statement(syntax::block(
        resolved.body.clone(),
    )))];
    let mut lowerer = Lowerer {
        usages: Usages::of(program, &body),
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
    };
    lowerer.label("Start", Kind::Start, name.span(), String::new());
    let root = lowerer.collect(|this| {
        for parameter in &resolved.parameters {
            this.out.push(Statement::Parameter(parameter.var));
            this.out
                .extend(parameter.unpack.clone().map(Statement::Plain));
        }
        let body = this.returning(syntax::block(resolved.body.clone()));
        this.statement(body, Want::Nothing);
    });
    let Lowerer {
        labels,
        loops,
        asked_edition,
        ..
    } = lowerer;
    program
        .guesses
        .extend(asked_edition.get().then_some(Guess::Edition));
    Lowered {
        root,
        labels,
        loops,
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
}

/// What surrounds an expression.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Its temporaries must outlive the statement that it ends up in, so they go in the frame.
    hoists: bool,
    /// A `let` extends the temporaries that it borrows.
    extends: bool,
    want: Want,
    /// It is a condition or a tail, whose operands are dropped in turn with its temporaries.
    is_own_scope: bool,
}

/// What becomes of a construct's value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Want {
    /// It is `()`.
    Nothing,
    #[default]
    Dropped,
    Value,
}

impl Context {
    const HOISTING: Context = Context {
        hoists: true,
        extends: false,
        want: Want::Dropped,
        is_own_scope: false,
    };

    /// The context of an operand that no `let` extends.
    fn inner(self) -> Context {
        Context {
            hoists: self.hoists,
            ..Context::default()
        }
    }

    /// The context in which a call that no `let` extends evaluates its operands.
    fn of_call(self) -> Context {
        Context {
            is_own_scope: self.is_own_scope,
            ..self.inner()
        }
    }

    fn hoisting(self, also: bool) -> Context {
        Context {
            hoists: self.hoists || also,
            ..self
        }
    }
}

impl Lowerer<'_> {
    fn suspends(&self, code: &impl Code) -> bool {
        query::suspends(self.program, code)
    }

    fn has_long_temporaries(&self) -> bool {
        self.asked_edition.set(true);
        self.program.edition.has_long_temporaries()
    }

    /// Whether it is the `match` that a `select!` has become.
    fn is_select(&self, expr: &Expr) -> bool {
        let Expr::Match(choice) = syntax::bare(expr) else {
            return false;
        };
        let Expr::Await(wait) = &*choice.expr else {
            return false;
        };
        matches!(self.program.marker(&wait.base).as_deref(), Some(Marker::Combinator(name)) if name.to_string().starts_with("select"))
    }

    fn label(&mut self, name: &str, kind: Kind, span: Span, text: String) -> usize {
        let (name, way) = (name.to_owned(), Vec::new());
        self.labels.push(Label {
            name,
            kind,
            span,
            text,
            draft: self.labels.len(),
            way,
        });
        self.labels.len() - 1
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
            let start = self.out[position..].iter().position(|statement| {
                statement.each(&mut |inner| {
                    is_early |= inner.mentions().iter().any(|it| vars[index..].contains(it))
                });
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
        self.scoped(true, |this| {
            let value = inside(this);
            if this.temporaries.is_empty() || query::is_literal(&value) {
                value
            } else {
                this.operand(value)
            }
        })
    }

    fn statement(&mut self, expr: Expr, want: Want) {
        let context = Context {
            want,
            ..Context::default()
        };
        self.scoped(true, |this| this.deliver(expr, Target::Discard, context));
    }

    /// Lowers an expression, and sends its value to `target`.
    fn deliver(&mut self, mut expr: Expr, target: Target, context: Context) {
        if !self.suspends(&expr) {
            let value = self.value(
                expr,
                Context {
                    is_own_scope: false,
                    ..context
                },
            );
            // In braces of our own it is still the scope of its temporaries.
            let is_tail = context.is_own_scope && matches!(target, Target::Discard);
            return self.send(
                if is_tail {
                    syntax::braced(value)
                } else {
                    value
                },
                target,
            );
        }
        if let Some(Marker::Goto(head)) = self.program.marker(&expr).as_deref() {
            return self.out.push(Statement::Goto(*head));
        }
        let is_select = self.is_select(&expr);
        match (syntax::take(syntax::bare_mut(&mut expr)), target) {
            // What its pattern leaves of the output is dropped when the handler ends.
            (Expr::Match(choice), target) if is_select => {
                self.macros += 1;
                let context = Context {
                    hoists: false,
                    ..context
                };
                self.scoped(!matches!(target, Target::Tail), |this| {
                    this.choice(choice, target, context)
                });
                self.macros -= 1;
            }
            (Expr::Await(wait), Target::Discard) => {
                self.suspend(wait, None, context.want == Want::Nothing)
            }
            (Expr::Await(wait), Target::Let(var)) if self.needs_no_coercion(var) => {
                self.suspend(wait, Some(var), false)
            }
            (Expr::Block(inner), target) => self.block(inner.label, inner.block, target, context),
            (Expr::Unsafe(inner), target) => self.block(None, inner.block, target, context),
            (Expr::If(branch), target) => self.conditional(branch, target, context),
            (Expr::Match(choice), target) => self.choice(choice, target, context),
            (Expr::Loop(repeat), target) => self.plain_loop(repeat, target),
            (Expr::While(repeat), target) => self.while_loop(repeat, target),
            (Expr::ForLoop(repeat), target) => self.for_loop(repeat, target),
            (expr, target) => {
                let value = self.value(expr, context);
                self.send(value, target);
            }
        }
    }

    fn send(&mut self, value: Expr, target: Target) {
        let stmt = match target {
            Target::Discard if query::is_literal(&value) => return,
            Target::Discard => syntax::statement(value),
            Target::Tail => Stmt::Expr(value, None),
            Target::Let(var) => self.program.binding(var, value),
        };
        self.plain(stmt);
    }

    fn needs_no_coercion(&self, var: Var) -> bool {
        let mut exact =
            self.program[var].written_type.is_none() || self.program[var].shape.is_closed();
        let written = quote::ToTokens::to_token_stream(&self.program[var].written_type);
        syntax::each_ident(written, &mut |name| exact &= name != "Box");
        exact
    }

    /// Whether the temporaries of a block's tail outlive its variables, as they do before 2024.
    fn has_long_tail(&self, block: &syn::Block) -> bool {
        syntax::tail(block)
            .is_some_and(|tail| crate::guess::temporaries::may_have_temporaries(self.program, tail))
            && self.has_long_temporaries()
    }

    fn block(
        &mut self,
        label: Option<syn::Label>,
        block: syn::Block,
        target: Target,
        context: Context,
    ) {
        let span = block.brace_token.span.open();
        let block = self.contents(block, context);
        self.nested(
            Construct::Block(label.map(|label| label.name), block),
            target,
            "Block",
            span,
        );
    }

    fn contents(&mut self, mut block: syn::Block, context: Context) -> Block {
        let long_tail = self.has_long_tail(&block);
        let tail = syntax::tail_mut(&mut block).map(syntax::take);
        block
            .stmts
            .truncate(block.stmts.len() - usize::from(tail.is_some()));
        let last_suspension = match &tail {
            Some(tail) if self.suspends(tail) => Some(block.stmts.len()),
            _ => block.stmts.iter().rposition(|stmt| self.suspends(stmt)),
        };
        // The await may be one that never ends, which only its type would tell.
        let may_diverge = last_suspension.is_some_and(|last| last + 1 == block.stmts.len());
        let mut imports = Vec::new();
        let lowered = self.collect(|this| {
            for (position, stmt) in block.stmts.into_iter().enumerate() {
                match stmt {
                    Stmt::Item(syn::Item::Macro(syn::ItemMacro { ident: Some(_), .. })) => {
                        this.out.push(Statement::Proof(stmt))
                    }
                    Stmt::Item(item) => imports.push(item),
                    Stmt::Local(local) if Some(position) <= last_suspension => this.local(local),
                    Stmt::Local(local) => this.late_local(local),
                    Stmt::Expr(expr, Some(_)) if !has_empty_arm(&expr) => {
                        this.statement(expr, Want::Dropped)
                    }
                    Stmt::Expr(expr, _) => this.statement(expr, Want::Nothing),
                    stmt => this.plain(stmt),
                }
            }
            match tail {
                Some(tail) if long_tail => this.deliver(tail, Target::Tail, context),
                Some(tail) => this.own_tail(tail, context),
                None if may_diverge && context.want == Want::Value => {
                    this.send(this.program.helper("nothing", []), Target::Tail);
                }
                None => {}
            }
        });
        Block {
            braces: long_tail.then_some(block.brace_token),
            imports,
            ..lowered
        }
    }

    /// Lowers a tail whose temporaries are dropped before the variables of its block.
    fn own_tail(&mut self, mut tail: Expr, context: Context) {
        let is_own_scope = self.has_operand_before_temporary(&mut tail);
        let hoists = is_own_scope && self.suspends(&tail);
        self.own_scope(
            tail,
            Context {
                hoists,
                is_own_scope,
                ..context
            },
        );
    }

    fn own_scope(&mut self, value: Expr, context: Context) {
        match context.want {
            Want::Nothing => self.scoped(true, |this| {
                this.deliver(
                    value,
                    Target::Discard,
                    Context {
                        extends: false,
                        ..context
                    },
                )
            }),
            _ => self.scoped(false, |this| this.deliver(value, Target::Tail, context)),
        }
    }

    /// A guard or an operand of `&&`, in a form that is a condition wherever it stands.
    fn as_condition(&self, mut test: Expr) -> Expr {
        match self.has_operand_before_temporary(&mut test) {
            true => syntax::conditional(
                test,
                vec![Stmt::Expr(parse_quote!(true), None)],
                Some(parse_quote!(false)),
            ),
            false => test,
        }
    }

    /// Whether an operand with a destructor is made before a temporary: `pair(make(), lock().get())`.
    ///
    /// If that call is left early, which of the two is dropped first depends on where it stands. A
    /// condition and, from 2024 on, a tail drop both together, youngest first. Anywhere else the
    /// operand goes first.
    fn has_operand_before_temporary(&self, expr: &mut Expr) -> bool {
        let is_marker = self.program.marker(syntax::bare(expr)).is_some();
        let is_borrowed = matches!(syntax::bare(expr), Expr::MethodCall(call)
            if methods::passing(self.program, &call.receiver, Some(&call.method)) == Passing::Borrows);
        let operands = value::operands_of(expr)
            .into_iter()
            .skip(usize::from(is_borrowed));
        let mut later = operands
            .skip_while(|operand| Shape::of(self.program, operand).is_quiet())
            .skip(1);
        !is_marker
            && later.any(|operand| {
                crate::guess::temporaries::may_have_temporaries(self.program, operand)
            })
    }

    /// Lowers a `let` that suspends, or whose variables live to see a suspension.
    fn local(&mut self, mut local: syn::Local) {
        let Some(init) = local.init.take() else {
            return self.plain(Stmt::Local(local));
        };
        let (outside, start) = (take(&mut self.extended), self.out.len());
        let context = Context {
            hoists: false,
            extends: true,
            want: Want::Value,
            is_own_scope: false,
        };
        self.scoped(true, |this| match pattern::simple(&local.pat) {
            Some(var) if init.diverge.is_none() && this.suspends(&*init.expr) => {
                this.extends_macro = this.can_extend_macro(&init.expr);
                this.deliver(*init.expr, Target::Let(var), context);
            }
            None if matches!(
                (&local.pat, &*init.expr, &init.diverge),
                (syn::Pat::Wild(_), Expr::Await(_), None)
            ) =>
            {
                this.deliver(*init.expr, Target::Discard, Context::default())
            }
            _ => this.destructure(local, init, context),
        });
        let extended = replace(&mut self.extended, outside);
        self.declare_at(start, &extended);
    }

    /// Passes on a `let` that comes after the last suspension of its block.
    fn late_local(&mut self, local: syn::Local) {
        if let (Some(var), Some(init)) = (pattern::simple(&local.pat), &local.init)
            && let Expr::Reference(borrow) = syntax::bare(&init.expr)
        {
            self.program[var].borrows_stack =
                !crate::ir::place::is_place(self.program, &borrow.expr);
        }
        self.plain(Stmt::Local(local));
    }

    fn destructure(&mut self, mut local: syn::Local, mut init: syn::LocalInit, context: Context) {
        *init.expr = match *init.expr {
            value if pattern::borrows(&local.pat) => self.place(value, context),
            value if crate::ir::place::is_place(self.program, &value) => {
                self.place(value, context.inner())
            }
            value => {
                let value = self.value(value, context);
                if pattern::simple(&local.pat).is_some()
                    || pattern::is_complete(self.program, &local.pat) && init.diverge.is_none()
                {
                    value
                } else {
                    self.as_value(value)
                }
            }
        };
        match init.diverge.take() {
            Some((keyword, otherwise))
                if self.suspends(&*otherwise)
                    || !self.temporaries.is_empty()
                    || !self.extended.is_empty() =>
            {
                let mut otherwise = self.after_temporaries(
                    *otherwise,
                    Context {
                        want: Want::Nothing,
                        ..Context::default()
                    },
                );
                if !self.extended.is_empty() {
                    let position = usize::from(!self.temporaries.is_empty());
                    otherwise
                        .statements
                        .insert(position, Statement::End(self.extended.clone()));
                }
                otherwise
                    .statements
                    .push(Statement::Plain(syntax::statement(self.program.never())));
                let construct = Construct::LetElse(local.pat, *init.expr, otherwise);
                self.nested(construct, Target::Discard, "Let", keyword.span);
            }
            diverge => {
                local.init = Some(syn::LocalInit { diverge, ..init });
                self.plain(Stmt::Local(local));
            }
        }
    }

    /// A new variable for what stands at `place`.
    fn hidden(&mut self, name: &str, place: Span, role: Role, shape: Shape) -> Var {
        self.program.hidden(name, place, role, shape)
    }
}

/// Whether it is a `match` whose type is evidently `()`.
fn has_empty_arm(expr: &Expr) -> bool {
    let is_empty = |arm: &syn::Arm| match &*arm.body {
        Expr::Block(inner) => inner.block.stmts.is_empty(),
        body => matches!(body, Expr::Tuple(tuple) if tuple.elems.is_empty()),
    };
    matches!(expr, Expr::Match(choice) if choice.arms.iter().any(is_empty))
}
