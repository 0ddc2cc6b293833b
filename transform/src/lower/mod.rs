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
mod returns;
mod suspend;
mod value;

use std::collections::HashSet;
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
use crate::ir::{Program, Role, Use, Var};
use crate::parse::Function;
use crate::resolve::Resolved;
use crate::syntax;

/// `last_uses` are the mentions that may move a value, since nothing reads it afterwards.
pub fn lower(
    program: &mut Program,
    function: &Function,
    resolved: Resolved,
    last_uses: HashSet<Use>,
) -> Lowered {
    let mut lowerer = Lowerer {
        program,
        last_uses,
        checkable: place::checkable_constants(&function.body),
        labels: Vec::new(),
        out: Vec::new(),
        temporaries: Vec::new(),
        extended: Vec::new(),
    };
    lowerer.label(
        "Start",
        Kind::Start,
        function.item.sig.ident.span(),
        String::new(),
    );
    let root = lowerer.collect(|this| {
        for parameter in resolved.parameters {
            this.out.push(Statement::Parameter(parameter.var));
            this.out.extend(parameter.unpack.map(Statement::Plain));
        }
        let body = this.returning(syntax::block(resolved.body));
        this.statement(body, Want::Nothing);
    });
    Lowered {
        root,
        labels: lowerer.labels,
    }
}

struct Lowerer<'a> {
    program: &'a mut Program,
    last_uses: HashSet<Use>,
    /// See [`place::checkable_constants`].
    checkable: HashSet<String>,
    labels: Vec<Label>,
    /// The statements of the current block so far.
    out: Vec<Statement>,
    /// The temporaries that end with the current statement, oldest first.
    temporaries: Vec<Var>,
    /// Those that the current `let` extends to the end of its block.
    extended: Vec<Var>,
}

/// What surrounds an expression.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Its temporaries must outlive the statement that it ends up in, so they go in the frame.
    hoists: bool,
    /// A `let` extends the temporaries that it borrows.
    extends: bool,
    want: Want,
    /// It is itself the scope of its temporaries, and its operands are dropped in turn with them.
    mingles: bool,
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
        mingles: false,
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
            mingles: self.mingles,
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

    fn label(&mut self, name: &str, kind: Kind, span: Span, text: String) -> usize {
        let (name, way) = (name.to_owned(), Vec::new());
        self.labels.push(Label {
            name,
            kind,
            span,
            text,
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
    fn declare_at(&mut self, position: usize, vars: &[Var]) {
        // A macro is declared where it starts to run.
        let declared = vars
            .iter()
            .filter(|&&var| self.program[var].role != Role::Macro);
        self.out.splice(
            position..position,
            declared.map(|&var| Statement::Declare(var)),
        );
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
            if this.temporaries.is_empty() {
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
                    mingles: false,
                    ..context
                },
            );
            // In braces of our own it is still the scope of its temporaries.
            let is_tail = context.mingles && matches!(target, Target::Discard);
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
        match (syntax::take(syntax::bare_mut(&mut expr)), target) {
            // A tail's type is `()`, which may be all that decides the future's.
            (Expr::Await(wait), Target::Discard) if context.want == Want::Nothing => {
                let output = self.value(Expr::Await(wait), context);
                self.send(self.program.helper("unit", [output]), Target::Discard);
            }
            (Expr::Await(wait), Target::Discard) => self.suspend(wait, None),
            (Expr::Await(wait), Target::Let(var)) if self.needs_no_coercion(var) => {
                self.suspend(wait, Some(var))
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
            && self.program.edition.has_long_temporaries()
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
        let mingles = self.mingles(&mut tail);
        let hoists = mingles && self.suspends(&tail);
        self.own_scope(
            tail,
            Context {
                hoists,
                mingles,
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

    /// A guard or an operand of `&&`, in a form that mingles wherever it stands.
    fn as_condition(&self, mut test: Expr) -> Expr {
        match self.mingles(&mut test) {
            true => syntax::conditional(
                test,
                vec![Stmt::Expr(parse_quote!(true), None)],
                Some(parse_quote!(false)),
            ),
            false => test,
        }
    }

    /// Whether it shows if the expression is the scope of its own temporaries, as a condition and, from 2024 on, a tail are: one of
    /// its operands, which has a destructor, is made before a temporary.
    fn mingles(&self, expr: &mut Expr) -> bool {
        let is_marker = self.program.marker(syntax::bare(expr)).is_some();
        let is_borrowed = matches!(syntax::bare(expr), Expr::MethodCall(call)
            if methods::passing(self.program, &call.receiver, Some(&call.method), call.args.iter()) == Passing::Borrows);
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
            mingles: false,
        };
        self.scoped(true, |this| match pattern::simple(&local.pat) {
            Some(var) if init.diverge.is_none() && this.suspends(&*init.expr) => {
                this.deliver(*init.expr, Target::Let(var), context);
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
                if pattern::simple(&local.pat).is_some() {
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
