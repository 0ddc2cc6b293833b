//! The spelling of the views: plain variables and plain assignments, with none of the bookkeeping.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::spelling::Spelling;
use super::{Emitter, layout, template};
use crate::ir::marker::Marker;
use crate::ir::tree::{LoopLabels, Op, Statement, Suspend};
use crate::ir::{Use, Var};
use crate::plan::Mode;
use crate::syntax::{self, verbatim};

/// How far the function has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Each await is a statement, and loops are still loops.
    Lifted,
    /// It has labels and jumps. Each statement has a [note](NOTE) after it.
    Labelled,
    /// It is cut into arms.
    Arms,
    /// The promoted variables are in the frame.
    Machine,
}

/// A macro that stands for a comment, with that comment's number.
pub const NOTE: &str = "__unawait_note";

/// A macro that stands for a label, with its name.
pub const HEAD: &str = "__unawait_head";

pub struct Notation<'a> {
    emitter: Emitter<'a>,
    level: Level,
    ahead: Vec<Stmt>,
    depth: usize,
    /// How many notes there are so far.
    notes: usize,
}

impl<'a> Notation<'a> {
    pub fn new(emitter: Emitter<'a>, level: Level) -> Notation<'a> {
        Notation {
            emitter,
            level,
            ahead: Vec::new(),
            depth: 0,
            notes: 0,
        }
    }

    fn is_field(&self, var: Var) -> bool {
        self.level == Level::Machine && self.emitter.mode(var) != Mode::Local
    }

    /// Outside the frame, a variable of the user's needs no other name.
    fn name(&self, var: Var) -> Ident {
        let variable = &self.emitter.program[var];
        match variable.is_named() && self.level != Level::Machine {
            true => variable.ident.clone(),
            false => self.emitter.naming.field(var),
        }
    }

    pub fn place(&self, var: Var) -> Expr {
        let (frame, name) = (self.emitter.word("frame"), self.name(var));
        if self.is_field(var) {
            parse_quote!(#frame.#name)
        } else {
            syntax::path(name)
        }
    }

    /// The statement with which an arm asks for the awaited output.
    pub fn resume(&self, from: &Suspend, receives: bool) -> TokenStream {
        let pat = match from.result {
            None => quote!(_),
            Some(var) if receives && self.is_field(var) => {
                self.emitter.naming.output.to_token_stream()
            }
            Some(var) => self.name(var).into_token_stream(),
        };
        let ([done, suspended, continuation], future) = (
            self.emitter.words(["Done", "Suspended", "continuation"]),
            self.place(from.slot),
        );
        quote!(let #done(#pat) = #future.resume(#continuation) else { return #suspended };)
    }

    fn op(&mut self, op: &Op, out: &mut Vec<Stmt>) {
        match *op {
            Op::Define(var, Some(ref value)) => {
                let value = self.rewritten((**value).clone());
                self.define(var, value, out);
            }
            Op::Define(var, None) if !self.is_field(var) => {
                let name = self.name(var);
                out.push(parse_quote!(let #name;));
            }
            Op::Rebind(var) if self.is_field(var) => {
                self.define(var, syntax::path(self.name(var)), out)
            }
            Op::Receive(var) if self.is_field(var) => self.define(
                var,
                Expr::Verbatim(self.emitter.naming.output.to_token_stream()),
                out,
            ),
            Op::Clear(ref vars) if self.level == Level::Machine => {
                out.extend(vars.iter().map(|&var| self.dropped(var)))
            }
            Op::Drop(var) => out.push(self.dropped(var)),
            Op::Goto { label, is_last } => {
                let (name, variant) = (self.emitter.word("label"), self.emitter.variant(label));
                out.push(parse_quote!(#name = #variant;));
                out.extend((!is_last).then(|| parse_quote!(continue;)));
            }
            _ => {}
        }
    }

    /// Whether a loop starts with the await at this label, and so jumps back to it.
    fn is_repeated(&self, label: usize) -> bool {
        let mut found = false;
        self.emitter.labelled.each(&mut |statement| {
            found |= matches!(statement, Statement::Again(first) if first.label == label)
        });
        found
    }

    fn dropped(&self, var: Var) -> Stmt {
        let place = self.place(var);
        parse_quote!(drop(#place);)
    }

    fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let is_macro = self
            .emitter
            .program
            .marker(&suspend.awaited)
            .is_some_and(|marker| matches!(*marker, Marker::Unknown(_) | Marker::Combinator(_)));
        if self.level == Level::Labelled && self.is_repeated(suspend.label) {
            let (head, variant) = (
                quote::format_ident!("{HEAD}"),
                self.emitter.variant(suspend.label),
            );
            out.push(verbatim(quote!(#head!(#variant);)));
        }
        let mut value = self.rewritten(suspend.awaited.clone());
        out.extend(self.ahead());
        if matches!(self.level, Level::Arms | Level::Machine) {
            let value = if is_macro {
                parse_quote!(async { #value })
            } else {
                value
            };
            return out.push(syntax::assignment(self.place(suspend.slot), value));
        }
        if !is_macro {
            value = Expr::Await(syn::ExprAwait {
                attrs: Vec::new(),
                base: Box::new(value),
                dot_token: Default::default(),
                await_token: Default::default(),
            });
        }
        match suspend.result {
            Some(var) => self.define(var, value, out),
            None => out.push(syntax::statement(value)),
        }
    }

    fn marker(&mut self, marker: &Marker, mut arguments: Vec<Expr>) -> Expr {
        let mut next = || {
            if arguments.is_empty() {
                Expr::PLACEHOLDER
            } else {
                arguments.remove(0)
            }
        };
        match marker {
            Marker::Known(known) => template::known(known, &arguments),
            Marker::Unknown(unknown) => Expr::Macro(syn::ExprMacro {
                attrs: Vec::new(),
                mac: unknown.call.clone(),
            }),
            Marker::Hold => {
                let temporary = next();
                self.ahead
                    .push(syntax::assignment(temporary.clone(), next()));
                temporary
            }
            Marker::Iterate | Marker::See => {
                let (place, value) = (next(), next());
                parse_quote!(#place = #value)
            }
            Marker::Next => {
                let iterator = next();
                parse_quote!(#iterator.next())
            }
            Marker::FinishCall(call) => call.with(next(), arguments),
            Marker::Outcome(unknown) if !unknown.loops.is_empty() => {
                let (ended, numbers) = (next(), (0..).map(Literal::usize_unsuffixed));
                parse_quote!(match #ended { Value(value) => value, #(Jump(#numbers) => #arguments,)* })
            }
            Marker::Combinator(_)
            | Marker::Moved
            | Marker::Assumed(_)
            | Marker::BeginCall(_)
            | Marker::Outcome(_) => next(),
            Marker::ValueComesFirst { .. } => parse_quote!(both_are_numbers),
            Marker::Order => parse_quote!(()),
            Marker::Never | Marker::Goto(_) => parse_quote!(unreachable!()),
        }
    }
}

impl Spelling for Notation<'_> {
    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        match statement {
            Statement::Plain(Stmt::Expr(expr, _))
                if matches!(
                    self.emitter.program.marker(expr).as_deref(),
                    Some(Marker::Order)
                ) => {}
            Statement::Plain(stmt) => {
                let mut stmt = stmt.clone();
                self.visit_stmt_mut(&mut stmt);
                out.extend(self.ahead());
                out.push(stmt);
            }
            Statement::Declare(var) if self.level == Level::Lifted => {
                self.op(&Op::Define(*var, None), out)
            }
            Statement::End(vars) => out.extend(
                vars.iter()
                    .rev()
                    .filter(|&&var| !self.emitter.program[var].is_quiet())
                    .map(|&var| self.dropped(var)),
            ),
            Statement::Suspend(suspend) => self.suspend(suspend, out),
            Statement::Again(Suspend { label, .. }) | Statement::Goto(label) => {
                let variant = self.emitter.variant(*label);
                out.push(parse_quote!(goto!(#variant);));
            }
            Statement::Op(op) => self.op(op, out),
            _ => {}
        }
        if self.level == Level::Labelled {
            let (note, number) = (
                quote::format_ident!("{NOTE}"),
                Literal::usize_unsuffixed(self.notes),
            );
            out.push(verbatim(quote!(#note!(#number);)));
            self.notes += 1;
        }
    }

    fn define(&mut self, var: Var, value: Expr, out: &mut Vec<Stmt>) {
        out.extend(self.ahead());
        let (name, mutable) = (
            self.name(var),
            self.emitter.program[var].mutable.then(|| quote!(mut)),
        );
        out.push(match self.is_field(var) {
            true => syntax::assignment(self.place(var), value),
            false => syntax::local(parse_quote!(#mutable #name), value),
        });
    }

    fn ahead(&mut self) -> Vec<Stmt> {
        std::mem::take(&mut self.ahead)
    }

    fn loops(&self) -> Option<&HashMap<usize, LoopLabels>> {
        (self.level == Level::Lifted).then_some(&self.emitter.0.lifted.loops)
    }
}

impl VisitMut for Notation<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (plan, is_closure) = (
            self.emitter.0,
            matches!(expr, Expr::Closure(_) | Expr::Async(_)),
        );
        if let (Expr::Path(_), Some(mention)) = (&*expr, Use::of(expr)) {
            let is_binding = plan
                .usages
                .get(mention)
                .is_some_and(|usage| usage.around.in_own_guard);
            *expr = if is_binding {
                syntax::path(self.name(mention.var))
            } else {
                self.place(mention.var)
            };
            return;
        }
        let marker = plan.program.marker(expr);
        self.depth += usize::from(is_closure);
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= usize::from(is_closure);

        match (marker, &mut *expr) {
            (Some(marker), Expr::Call(call)) => {
                *expr = self.marker(
                    &marker,
                    std::mem::take(&mut call.args).into_iter().collect(),
                )
            }

            (_, Expr::Return(jump))
                if self.depth == 0 && matches!(self.level, Level::Arms | Level::Machine) =>
            {
                let value = jump
                    .expr
                    .take()
                    .map_or_else(|| parse_quote!(()), |value| *value);
                jump.expr = Some(Box::new(plan.program.helper("Done", [value])));
            }
            _ => template::restore(expr),
        }
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if let Some(mention) = Use::of_ident(ident) {
            *ident = self.name(mention.var);
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        syntax::shorten(field);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// The lines of these statements as they are formatted, with no margin.
pub fn lines(statements: &TokenStream) -> Vec<String> {
    let text = match syn::parse2(quote!(fn view() { #statements })) {
        Ok(file) => layout::formatted(file),
        Err(_) => format!("{{\n{statements}\n}}"),
    };
    let mut lines: Vec<String> = text
        .lines()
        .skip(1)
        .map(|line| line.strip_prefix("    ").unwrap_or(line).to_owned())
        .collect();
    lines.pop();
    lines
}
