//! The spelling of the views: plain variables and plain assignments, with none of the bookkeeping.

use std::collections::HashMap;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::spelling::{Spelling, awaited};
use super::{layout, template};
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::{LoopLabels, Op, Statement, Suspend};
use crate::ir::{Use, Var};
use crate::plan::{Mode, Plan};
use crate::syntax::{self, verbatim};

/// How far the function has come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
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
    plan: &'a Plan,
    level: Level,
    ahead: Vec<Stmt>,
    depth: usize,
    /// How many notes there are so far.
    notes: usize,
}

impl<'a> Notation<'a> {
    pub fn new(plan: &'a Plan, level: Level) -> Notation<'a> {
        Notation {
            plan,
            level,
            ahead: Vec::new(),
            depth: 0,
            notes: 0,
        }
    }

    fn is_field(&self, var: Var) -> bool {
        self.level == Level::Machine && self.plan.mode(var) != Mode::Local
    }

    /// Until its blocks are cut, a variable of the user's needs no other name.
    fn name(&self, var: Var) -> Ident {
        let is_self = self.level == Level::Arms && self.plan[var].ident == "self";
        match self.plan[var].is_named() && (self.level < Level::Arms || is_self) {
            true => self.plan[var].ident.clone(),
            false => self.plan.naming.field(var),
        }
    }

    fn place(&self, var: Var) -> Expr {
        let (frame, name) = (self.plan.word("frame"), self.name(var));
        match self.is_field(var) {
            true => parse_quote!(#frame.#name),
            false => syntax::path(name),
        }
    }

    /// The statement with which an arm asks for the awaited output.
    pub fn resume(&self, from: &Suspend, receives: bool) -> TokenStream {
        let pat = match from.result {
            None => format_ident!("_"),
            Some(var) if receives && self.is_field(var) => self.plan.naming.output.clone(),
            Some(var) => self.name(var),
        };
        let [done, suspended] = self.plan.words(["Done", "Suspended"]);
        let (future, continuation) = (self.place(from.slot), self.plan.word("continuation"));
        quote!(let #done(#pat) = #future.resume(#continuation) else { return #suspended };)
    }

    fn op(&mut self, op: &Op, out: &mut Vec<Stmt>) {
        let (var, value) = match *op {
            Op::Define(var, Some(ref value)) => (var, self.rewritten((**value).clone())),
            Op::Rebind(var) if self.is_field(var) => (var, syntax::path(self.name(var))),
            Op::Receive(var) if self.is_field(var) => {
                (var, syntax::path(self.plan.naming.output.clone()))
            }
            Op::Define(var, None) if !self.is_field(var) => {
                let name = self.name(var);
                return out.push(parse_quote!(let #name;));
            }
            Op::Clear(ref vars) if self.level == Level::Machine => return self.drops(vars, out),
            Op::Drop(var) => return self.drops(&[var], out),
            Op::Goto { label, is_last } => {
                let (name, variant) = (self.plan.word("label"), self.plan.variant(label));
                out.push(parse_quote!(#name = #variant;));
                return out.extend((!is_last).then(|| parse_quote!(continue;)));
            }
            _ => return,
        };
        self.define(var, value, out);
    }

    fn drops<'v>(&self, vars: impl IntoIterator<Item = &'v Var>, out: &mut Vec<Stmt>) {
        let places = vars.into_iter().map(|&var| self.place(var));
        out.extend(places.map(|place| parse_quote!(drop(#place);)));
    }

    fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let is_macro = self.plan.program.marks(&suspend.awaited, Marker::is_opaque);
        // A loop that starts with this await jumps back to it.
        let comes_back =
            |it: &Statement| matches!(it, Statement::Again(it) if it.label == suspend.label);
        if self.level == Level::Labelled && self.plan.labelled.all().any(comes_back) {
            let (head, variant) = (format_ident!("{HEAD}"), self.plan.variant(suspend.label));
            out.push(verbatim(quote!(#head!(#variant);)));
        }
        let value = self.rewritten(suspend.awaited.clone());
        out.extend(self.ahead());
        let value = match (self.level >= Level::Arms, is_macro) {
            (true, true) => parse_quote!(async { #value }),
            (false, false) => awaited(value, Span::call_site()),
            _ => value,
        };
        match suspend.result {
            _ if self.level >= Level::Arms => {
                out.push(syntax::assignment(self.place(suspend.slot), value))
            }
            Some(var) => self.define(var, value, out),
            None => out.push(syntax::statement(value)),
        }
    }

    fn marker(&mut self, marker: &Marker, arguments: Vec<Expr>) -> Expr {
        match (marker, arguments.as_slice()) {
            (Marker::Known(known), _) => template::known(known, &arguments),
            (Marker::Unknown(Unknown { call, .. }), _) => parse_quote!(#call),
            (Marker::Hold, [temporary, value]) => {
                let store = syntax::assignment(temporary.clone(), value.clone());
                self.ahead.push(store);
                temporary.clone()
            }
            (Marker::Iterate | Marker::See, [place, value]) => parse_quote!(#place = #value),
            (Marker::Next, [iterator]) => parse_quote!(#iterator.next()),
            (Marker::FinishCall(call), [begun, rest @ ..]) => {
                call.with(begun.clone(), rest.to_vec())
            }
            (Marker::Outcome(unknown), [ended, jumps @ ..]) if !unknown.loops.is_empty() => {
                let numbers = (0..).map(Literal::usize_unsuffixed);
                parse_quote!(match #ended { Value(value) => value, #(Jump(#numbers) => #jumps,)* })
            }
            (Marker::ValueComesFirst, _) => parse_quote!(both_are_numbers),
            (Marker::Never | Marker::Goto(_), _) | (_, []) => parse_quote!(unreachable!()),
            (_, [value, ..]) => value.clone(),
        }
    }
}

impl Spelling for Notation<'_> {
    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        let (plan, is_order) = (self.plan, |marker: &Marker| matches!(marker, Marker::Order));
        match statement {
            Statement::Plain(Stmt::Expr(expr, _)) if plan.program.marks(expr, is_order) => {}
            Statement::Plain(stmt) => {
                let mut stmt = stmt.clone();
                self.visit_stmt_mut(&mut stmt);
                out.extend(self.ahead());
                out.push(stmt);
            }
            Statement::Declare(var) if self.level == Level::Lifted => {
                self.op(&Op::Define(*var, None), out)
            }
            Statement::End(vars) => {
                self.drops(vars.iter().rev().filter(|it| !plan[**it].is_quiet()), out)
            }
            Statement::Suspend(suspend) => self.suspend(suspend, out),
            Statement::Again(Suspend { label, .. }) | Statement::Goto(label) => {
                let variant = plan.variant(*label);
                out.push(parse_quote!(goto!(#variant);));
            }
            Statement::Op(op) => self.op(op, out),
            _ => {}
        }
        if self.level == Level::Labelled {
            let note = format_ident!("{NOTE}");
            let number = Literal::usize_unsuffixed(self.notes);
            // Nothing may follow the value of a block.
            let is_value = matches!(statement, Statement::Plain(Stmt::Expr(it, None)) if !syntax::is_construct(it));
            out.extend((!is_value).then(|| verbatim(quote!(#note!(#number);))));
            self.notes += 1;
        }
    }

    fn define(&mut self, var: Var, value: Expr, out: &mut Vec<Stmt>) {
        out.extend(self.ahead());
        let (name, mutable) = (self.name(var), self.plan[var].mutable.then(|| quote!(mut)));
        out.push(match self.is_field(var) {
            true => syntax::assignment(self.place(var), value),
            false => syntax::local(parse_quote!(#mutable #name), value),
        });
    }

    fn ahead(&mut self) -> Vec<Stmt> {
        std::mem::take(&mut self.ahead)
    }

    fn loops(&self) -> Option<&HashMap<usize, LoopLabels>> {
        (self.level == Level::Lifted).then_some(&self.plan.lifted.loops)
    }
}

impl VisitMut for Notation<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (plan, marker) = (self.plan, self.plan.program.marker(expr));
        if let (Expr::Path(_), Some(mention)) = (&*expr, Use::of(expr)) {
            return *expr = match plan.usages.get(mention) {
                Some(usage) if usage.around.in_own_guard => syntax::path(self.name(mention.var)),
                _ => self.place(mention.var),
            };
        }
        let is_closure = matches!(expr, Expr::Closure(_) | Expr::Async(_));
        self.depth += usize::from(is_closure);
        visit_mut::visit_expr_mut(self, expr);
        self.depth -= usize::from(is_closure);
        match (marker, &mut *expr) {
            (Some(marker), Expr::Call(call)) => {
                let arguments = std::mem::take(&mut call.args);
                *expr = self.marker(&marker, arguments.into_iter().collect());
            }
            (_, Expr::Return(jump)) if self.depth == 0 && self.level >= Level::Arms => {
                let value = jump.expr.take().map_or_else(|| parse_quote!(()), |it| *it);
                jump.expr = Some(Box::new(plan.helper("Done", [value])));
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
    let file = syn::parse2(quote!(fn view() { #statements }));
    let text = file.map_or_else(|_| format!("{{\n{statements}\n}}"), layout::formatted);
    let unindented = |line: &str| line.strip_prefix("    ").unwrap_or(line).to_owned();
    let mut lines = Vec::from_iter(text.lines().skip(1).map(unindented));
    lines.pop();
    lines
}
