//! One arm of the machine's `match`: it resumes, runs the user's code, and goes to the next label.

mod construct;
mod variables;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Stmt;
use syn::visit_mut::VisitMut;

use super::Emitter;
use super::rewrite::Rewriter;
use crate::ir::marker::Marker;
use crate::ir::pattern;
use crate::ir::tree::{Block, Statement, Suspend};
use crate::ir::{Role, Var};
use crate::lower::arms::Resumption;
use crate::plan::Mode;
use crate::syntax;
use variables::{Entry, Exits, Line};

impl Emitter<'_> {
    pub(super) fn arm(&self, label: usize) -> TokenStream {
        let arm = &self.plan.arms[label];
        let mut writer = Writer {
            emitter: self,
            rewriter: Rewriter::new(self),
            label,
            arm,
            entries: Vec::new(),
            open_labels: 0,
        };
        let (pat, resume) = (
            self.label_path(label),
            arm.from.as_ref().map(|from| self.resume(from)),
        );
        let statements = writer.block(&arm.block, true);
        quote!(#pat => { #resume #(#statements)* })
    }

    /// Asks the awaited future for its result, and suspends again if it has none.
    fn resume(&self, from: &Suspend) -> TokenStream {
        let (done, suspended) = (self.import("Done"), self.import("Suspended"));
        let (slot, continuation) = (self.slot(from.slot), self.shared("continuation"));
        let pat = from.result.map_or(quote!(_), |var| self.binding(var));
        if self.program[from.slot].role == Role::Macro {
            let (ended, value) = (self.import("Ended"), self.shared("returned"));
            return quote! {
                let #pat = match #slot.resume(#continuation) {
                    #suspended => return #suspended,
                    #done(#ended::Return(#value)) => return #done(#value),
                    #done(#value) => #value,
                };
            };
        }
        let written = from
            .result
            .and_then(|var| self.program[var].written_type.as_ref())
            .into_iter();
        quote!(let #done #(::<#written>)* (#pat) = #slot.resume(#continuation) else { return #suspended; };)
    }

    /// The pattern that declares a variable on the stack.
    fn binding(&self, var: Var) -> TokenStream {
        let name = self.naming.local(var);
        if self.program[var].mutable && self.mode(var) != Mode::InPlace {
            quote!(mut #name)
        } else {
            quote!(#name)
        }
    }
}

struct Writer<'a> {
    emitter: &'a Emitter<'a>,
    rewriter: Rewriter<'a>,
    label: usize,
    arm: &'a Resumption,
    /// The variables in scope, oldest first.
    entries: Vec<Entry>,
    /// How many labelled blocks are open.
    open_labels: usize,
}

impl Writer<'_> {
    /// If the block is the `last` thing in the arm, the machine's loop goes round by itself.
    fn block(&mut self, block: &Block, last: bool) -> Vec<Stmt> {
        let (outside, exits) = (self.entries.len(), Exits::of(block));
        let mut lines: Vec<Line> = block
            .imports
            .iter()
            .map(|import| Line::Code(Stmt::Item(import.clone())))
            .collect();
        if block.resumed {
            self.restore_block(block, exits.from(0), &mut lines);
        }
        self.bound(&block.bindings, exits.from(0), &mut lines);
        for (position, statement) in block.statements.iter().enumerate() {
            let (rest, last) = (
                exits.from(position + 1),
                last && position + 1 == block.statements.len(),
            );
            match statement {
                Statement::Plain(Stmt::Local(local)) => self.local(local.clone(), rest, &mut lines),
                Statement::Plain(stmt) => {
                    let mut stmt = stmt.clone();
                    self.rewriter.visit_stmt_mut(&mut stmt);
                    lines.push(Line::Code(stmt));
                }
                Statement::Parameter(var) => self.restore(*var, rest, &mut lines),
                Statement::Declare(var) => self.enter_frame(*var, rest, &mut lines),
                Statement::End(vars) => {
                    let slots = vars
                        .iter()
                        .rev()
                        .filter(|&&var| self.emitter.has_drop(var))
                        .map(|&var| self.emitter.slot(var));
                    lines.push(Line::tokens(match Vec::from_iter(slots).as_slice() {
                        [] => quote!(),
                        [slot] => quote!(#slot.clear();),
                        // If one destructor panics, the others still run first.
                        slots => quote!(_ = (#(#slots.scope()),*);),
                    }));
                }
                Statement::Suspend(suspend) | Statement::Again(suspend) => {
                    let (start, goto) = (self.start(suspend), self.goto(suspend.label, last));
                    lines.push(Line::tokens(quote!(#start #goto)));
                }
                Statement::Nested(nested) => self.nested(nested, last, rest, &mut lines),
                Statement::Label(label) | Statement::Goto(label) => {
                    lines.push(Line::tokens(self.goto(*label, last)))
                }
            }
        }
        self.entries.truncate(outside);
        lines
            .into_iter()
            .filter_map(|line| self.finish(line))
            .collect()
    }

    fn local(&mut self, mut local: syn::Local, rest: variables::Rest, lines: &mut Vec<Line>) {
        let bindings = pattern::bindings(&local.pat);
        match (pattern::simple(&local.pat), &mut local.init) {
            (
                Some(var),
                Some(syn::LocalInit {
                    expr,
                    diverge: None,
                    ..
                }),
            ) if self.emitter.mode(var) == Mode::InPlace => {
                self.rewriter.visit_expr_mut(expr);
                self.define(var, syntax::take(expr), rest, lines);
            }
            (_, None)
                if bindings
                    .iter()
                    .any(|&var| self.emitter.mode(var) == Mode::InPlace) =>
            {
                bindings
                    .into_iter()
                    .for_each(|var| self.declare(var, rest, lines));
            }
            _ => {
                let mut stmt = Stmt::Local(local);
                self.rewriter.visit_stmt_mut(&mut stmt);
                lines.push(Line::Code(stmt));
                self.bound(&bindings, rest, lines);
            }
        }
    }

    /// Starts a wait: puts the future in the frame.
    fn start(&mut self, suspend: &Suspend) -> TokenStream {
        let (emitter, mut awaited) = (self.emitter, suspend.awaited.clone());
        let begin = match emitter.program.marker(&awaited).as_deref() {
            Some(Marker::Unknown(unknown)) => {
                syntax::located(emitter.opaque(suspend, unknown), unknown.name().span())
            }
            _ => {
                self.rewriter.visit_expr_mut(&mut awaited);
                let slot = emitter.slot(suspend.slot);
                quote!(#slot.begin(#awaited);)
            }
        };
        let released = emitter
            .plan
            .analysis
            .released
            .get(&suspend.label)
            .into_iter()
            .flatten();
        let releases = released.map(|release| self.release(release.var));
        quote!(#begin #(#releases)*)
    }

    fn goto(&mut self, target: usize, last: bool) -> TokenStream {
        let (emitter, saves) = (self.emitter, self.saves(target));
        let (label, path) = (emitter.shared("label"), emitter.label_path(target));
        let by_label =
            (!last && (self.open_labels > 0 || emitter.guards_against_jumps)).then(|| {
                emitter.continues_by_label.set(true);
                emitter.loop_label()
            });
        let again = (!last).then(|| quote!(continue #by_label;));
        quote!(#saves *#label = #path; #again)
    }
}
