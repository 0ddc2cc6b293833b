//! Moves an arm's variables between the frame and the stack, and keeps their order of drops.
//!
//! rustc drops what is on the stack. A variable in the frame gets its turn among those from a
//! guard, and needs none if the frame's own destructor comes soon enough and in the right order.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Stmt};

use super::{Emitter, Writer};
use crate::ir::tree::{Block, Statement};
use crate::ir::{Role, Var};
use crate::plan::Mode;
use crate::syntax;

pub struct Entry {
    var: Var,
    home: Home,
    /// This or an older variable is dropped visibly when the arm's stack unwinds.
    noisy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Stack,
    Frame,
    GuardedFrame,
}

/// A statement of a block that is still being written.
#[expect(
    clippy::large_enum_variant,
    reason = "nearly every line is the large variant"
)]
pub enum Line {
    Code(Stmt),
    /// Gives a variable in the frame its value, if any, and names its place if the block uses that.
    Place(Var, Option<Expr>),
}

impl Line {
    pub fn tokens(tokens: TokenStream) -> Line {
        Line::Code(syntax::verbatim(tokens))
    }
}

/// The ways by which control can leave a block, other than returning.
pub struct Exits<'a> {
    block: &'a Block,
    /// For each statement, whether it breaks out of the block, and the labels that it can go to.
    jumps: Vec<(bool, Vec<usize>)>,
}

/// The statements of a block from some position on.
#[derive(Clone, Copy)]
pub struct Rest<'a>(&'a Exits<'a>, usize);

impl<'a> Exits<'a> {
    pub fn of(block: &'a Block) -> Exits<'a> {
        let jumps = |statement: &Statement| {
            let (mut inner, mut breaks, mut targets) = (Vec::new(), false, Vec::new());
            statement.each(&mut |statement| {
                if let Statement::Nested(nested) = statement {
                    inner.extend(nested.construct.label());
                }
                breaks |= statement
                    .breaks()
                    .iter()
                    .any(|label| !inner.contains(&label));
                targets.extend(statement.goes_to());
            });
            (breaks, targets)
        };
        Exits {
            block,
            jumps: block.statements.iter().map(jumps).collect(),
        }
    }

    pub fn from(&self, position: usize) -> Rest<'_> {
        Rest(self, position)
    }
}

impl Emitter<'_> {
    pub(in crate::emit) fn has_drop(&self, var: Var) -> bool {
        !self.program[var].shape.has_no_drop() && self.program[var].role != Role::View
    }

    /// Whether the variable's scope can end in these statements while the function goes on.
    fn is_left(&self, var: Var, Rest(exits, position): Rest) -> bool {
        for (statement, (breaks, targets)) in exits
            .block
            .statements
            .iter()
            .zip(&exits.jumps)
            .skip(position)
        {
            if matches!(statement, Statement::End(vars) if vars.contains(&var)) {
                return false;
            }
            if *breaks
                || targets
                    .iter()
                    .any(|&target| !self.program[var].in_scope_at(target))
            {
                return true;
            }
        }
        exits.block.passes
    }
}

impl Writer<'_> {
    fn is_noisy(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.noisy)
    }

    fn push(&mut self, var: Var, home: Home) {
        let noisy = self.is_noisy() || home != Home::Frame && !self.emitter.program[var].is_quiet();
        self.entries.push(Entry { var, home, noisy });
    }

    /// Brings back the variables of a block that the arm enters in the middle.
    pub(super) fn restore_block(&mut self, block: &Block, rest: Rest, lines: &mut Vec<Line>) {
        let (emitter, label) = (self.emitter, self.label);
        let is_here = |var: Var| {
            emitter.program[var]
                .scope
                .as_ref()
                .is_some_and(|scope| scope.block == block.id)
        };
        for &var in emitter.plan.analysis.scopes[label]
            .iter()
            .filter(|&&var| is_here(var) && emitter.program[var].role != Role::Future)
        {
            self.restore(var, rest, lines);
        }
        let Some(result) = self.arm.from.as_ref().and_then(|from| from.result) else {
            return;
        };
        if is_here(result) {
            // The result came before the older variables, and outside its block.
            let variable = &emitter.program[result];
            let is_used_at_once = !variable.is_named()
                && block
                    .statements
                    .first()
                    .is_some_and(|next| next.mentions().contains(&result));
            let is_misplaced = !variable.is_quiet()
                && !is_used_at_once
                && (self.is_noisy() || emitter.is_left(result, rest));
            self.rebind(result, is_misplaced, rest, lines);
        }
    }

    pub(super) fn restore(&mut self, var: Var, rest: Rest, lines: &mut Vec<Line>) {
        let (emitter, crossings) = (self.emitter, &self.emitter.plan.analysis.crossings);
        let (here, variable) = (&crossings[self.label], &emitter.program[var]);
        if !here.keeps(var) && emitter.mode(var) != Mode::InPlace {
            return;
        }
        let is_mentioned = self.arm.mentioned.contains(&var);
        let dies = || {
            emitter.has_drop(var)
                && self
                    .arm
                    .next
                    .iter()
                    .any(|&next| variable.in_scope_at(next) && !crossings[next].keeps(var))
        };
        match emitter.mode(var) {
            Mode::InPlace if is_mentioned => {
                lines.push(Line::Place(var, None));
                self.guard(var, rest, lines);
            }
            Mode::InPlace if here.is_empty(var) => {}
            Mode::Stack if is_mentioned || dies() => {
                let (pat, slot) = (emitter.binding(var), emitter.slot(var));
                lines.push(Line::tokens(quote!(let #pat = #slot.take();)));
                self.push(var, Home::Stack);
            }
            Mode::Copied if is_mentioned => {
                lines.push(Line::tokens(emitter.copy(var, emitter.binding(var))));
            }
            Mode::InPlace | Mode::Stack => self.guard(var, rest, lines),
            Mode::Copied | Mode::Local => {}
        }
    }

    /// Declares a variable of the frame that has no value yet.
    pub(super) fn enter_frame(&mut self, var: Var, rest: Rest, lines: &mut Vec<Line>) {
        if self.arm.mentioned.contains(&var) {
            lines.push(Line::Place(var, None));
            self.guard(var, rest, lines);
        }
    }

    /// `let var;`
    pub(super) fn declare(&mut self, var: Var, rest: Rest, lines: &mut Vec<Line>) {
        let (emitter, written) = (self.emitter, self.emitter.program[var].written_type.iter());
        if emitter.mode(var) == Mode::InPlace {
            let (name, slot) = (emitter.naming.local(var), emitter.slot(var));
            lines.push(Line::tokens(
                quote!(let #name #(: *mut #written)* = #slot.in_place();),
            ));
            self.guard(var, rest, lines);
        } else {
            let pat = emitter.binding(var);
            lines.push(Line::tokens(quote!(let #pat #(: #written)*;)));
            self.push(var, Home::Stack);
        }
    }

    /// `let var = value;`
    pub(super) fn define(&mut self, var: Var, value: Expr, rest: Rest, lines: &mut Vec<Line>) {
        if self.emitter.mode(var) == Mode::InPlace {
            // The guard comes first, since the value's temporaries are dropped with it in the frame.
            self.guard(var, rest, lines);
            lines.push(Line::Place(var, Some(value)));
        } else {
            let (pat, written) = (
                self.emitter.binding(var),
                self.emitter.program[var].written_type.iter(),
            );
            lines.push(Line::tokens(quote!(let #pat #(: #written)* = #value;)));
            self.push(var, Home::Stack);
        }
    }

    /// Takes over the variables that a pattern has just bound on the stack.
    pub(super) fn bound(&mut self, vars: &[Var], rest: Rest, lines: &mut Vec<Line>) {
        // A guard is declared after all of them, so those that are younger must follow it.
        let mut is_overtaken = false;
        for &var in vars {
            self.rebind(
                var,
                is_overtaken && !self.emitter.program[var].is_quiet(),
                rest,
                lines,
            );
            is_overtaken |= self
                .entries
                .last()
                .is_some_and(|entry| entry.home == Home::GuardedFrame);
        }
    }

    fn rebind(&mut self, var: Var, is_misplaced: bool, rest: Rest, lines: &mut Vec<Line>) {
        match is_misplaced || self.emitter.mode(var) == Mode::InPlace {
            true => self.define(
                var,
                syntax::path(self.emitter.naming.local(var).clone()),
                rest,
                lines,
            ),
            false => self.push(var, Home::Stack),
        }
    }

    fn guard(&mut self, var: Var, rest: Rest, lines: &mut Vec<Line>) {
        let emitter = self.emitter;
        if emitter.has_drop(var)
            && (self.is_noisy() && !emitter.program[var].is_quiet() || emitter.is_left(var, rest))
        {
            let (guard, slot) = (
                emitter.naming.guard(emitter.program, var),
                emitter.slot(var),
            );
            lines.push(Line::tokens(quote!(let #guard = #slot.scope();)));
            self.push(var, Home::GuardedFrame);
        } else {
            self.push(var, Home::Frame);
        }
    }

    pub(super) fn finish(&self, line: Line) -> Option<Stmt> {
        let (var, value) = match line {
            Line::Code(stmt) => return Some(stmt),
            Line::Place(var, value) => (var, value),
        };
        let (name, slot) = (self.emitter.naming.local(var), self.emitter.slot(var));
        let written = self.emitter.program[var]
            .written_type
            .as_ref()
            .filter(|ty| !crate::guess::shape::is_printable(ty));
        let is_named = self.rewriter.pointers.contains(&var);
        let typed = written.iter();
        Some(syntax::verbatim(match value {
            Some(value) if is_named || written.is_some() => {
                quote!(let #name #(: *mut #typed)* = #slot.put(#value);)
            }
            Some(value) => quote!(#slot.save(#value);),
            None if is_named => quote!(let #name = #slot.in_place();),
            None => return None,
        }))
    }

    /// Drops a dead variable, under `release_dead`.
    pub(super) fn release(&self, var: Var) -> TokenStream {
        let (name, slot) = (self.emitter.naming.local(var), self.emitter.slot(var));
        match self
            .entries
            .iter()
            .any(|entry| entry.var == var && entry.home == Home::Stack)
        {
            true => {
                let drop = self.emitter.import("drop");
                quote!(#drop(#name);)
            }
            false => quote!(#slot.clear();),
        }
    }

    /// Leaves in the frame what crosses the label.
    pub(super) fn saves(&self, target: usize) -> TokenStream {
        let emitter = self.emitter;
        let save = |&Entry { var, home, .. }: &Entry| match home {
            Home::Stack if emitter.plan.analysis.crossings[target].keeps(var) => {
                let (name, slot) = (emitter.naming.local(var), emitter.slot(var));
                Some(quote!(#slot.save(#name);))
            }
            Home::GuardedFrame if emitter.program[var].in_scope_at(target) => {
                let guard = emitter.naming.guard(emitter.program, var);
                Some(quote!(#guard.keep();))
            }
            _ => None,
        };
        self.entries.iter().filter_map(save).collect()
    }
}
