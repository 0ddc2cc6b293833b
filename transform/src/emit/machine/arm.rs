//! One arm of the machine's `match`: it resumes, runs the user's code, and gives the next label.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Expr, Stmt};

use super::Emitter;
use super::rewrite::Rewriter;
use crate::emit::spelling::Spelling;
use crate::guess::shape;
use crate::ir::Var;
use crate::ir::marker::Marker;
use crate::ir::tree::{Op, Statement, Suspend};
use crate::plan::Mode;
use crate::syntax::{self, doc, text, verbatim};

/// A value of more characters than this gets a `let`, so that it is not nested in a call of ours.
const LONG: usize = 48;

impl Emitter<'_> {
    pub(super) fn arm(self, label: usize) -> TokenStream {
        let (pat, resume) = (
            self.label_path(label),
            self.0.arms[label]
                .from
                .as_ref()
                .map(|from| self.resume(from)),
        );
        let statements = Rewriter::new(self, label).block(&self.0.scripts.arms[label].block);
        match (resume, statements.as_slice()) {
            (None, [Stmt::Expr(only, None)]) => quote!(#pat => #only,),
            (resume, _) => quote!(#pat => { #resume #(#statements)* }),
        }
    }

    /// Asks the awaited future for its output, and suspends again if it has none.
    fn resume(self, from: &Suspend) -> TokenStream {
        let ([done, continuation], slot, suspension) = (
            self.words(["Done", "continuation"]),
            self.slot(from.slot),
            self.suspension(),
        );
        let pat = match from.result {
            None => quote!(_),
            Some(var) if self.scripts.arms[from.label].receives => self.output(var),
            Some(var) => self.binding(var),
        };
        if let Some(Marker::Unknown(unknown)) = self.program.marker(&from.awaited).as_deref() {
            return self.resume_macro(from.slot, unknown, &pat);
        }
        let written = from
            .result
            .and_then(|var| self.0.program[var].written_type.as_ref())
            .into_iter();
        quote!(let #done #(::<#written>)* (#pat) = #slot.resume(#continuation) else { #suspension; };)
    }

    /// What the output is called until it is given to its variable.
    fn output(self, var: Var) -> TokenStream {
        let name = match self.mode(var) {
            Mode::InPlace if !self.program[var].is_named() => self.0.naming.local(var),
            _ => self
                .0
                .naming
                .output
                .as_ref()
                .unwrap_or(self.0.naming.local(var)),
        };
        quote!(#name)
    }

    /// The pattern that declares a variable on the stack.
    pub(super) fn binding(self, var: Var) -> TokenStream {
        let (name, mutable) = (
            self.0.naming.local(var),
            self.program[var].mutable.then(|| quote!(mut)),
        );
        quote!(#mutable #name)
    }

    /// A copy of a variable that stays in the frame too. rustc checks that it is `Copy`, unless it
    /// is evidently a `&mut`.
    pub(super) fn copy(self, var: Var) -> TokenStream {
        let slot = self.slot(var);
        if self.program[var].shape.is_copy() {
            quote!(#slot.get())
        } else {
            quote!(#slot.reuse())
        }
    }

    /// `let x_scope = frame.x.scope();`
    pub(super) fn guard(self, var: Var) -> TokenStream {
        let (guard, slot) = (self.0.naming.guard(var), self.slot(var));
        let note = doc(&format!(
            "Drops `{}` in its turn among the variables on the stack.",
            self.naming.shown(&self.program, var)
        ));
        quote!(#note let #guard = #slot.scope();)
    }
}

fn is_long(value: &Expr) -> bool {
    text::spaced(quote!(#value), usize::MAX).len() > LONG
}

impl Rewriter<'_> {
    fn op(&mut self, op: &Op, out: &mut Vec<Stmt>) {
        let emitter = self.emitter;
        let both = |var: &Var| (emitter.0.naming.local(*var), emitter.slot(*var));
        let step = match op {
            Op::Take(var) => {
                let (pat, slot) = (emitter.binding(*var), emitter.slot(*var));
                quote!(let #pat = #slot.take();)
            }
            Op::Copy(var) => {
                let (pat, copy) = (emitter.binding(*var), emitter.copy(*var));
                quote!(let #pat = #copy;)
            }
            Op::Point { var, is_full } => {
                let ((name, slot), method) = (
                    both(var),
                    if *is_full {
                        quote!(pointer)
                    } else {
                        quote!(in_place)
                    },
                );
                quote!(let #name = #slot.#method();)
            }
            Op::Lend(var) => {
                let (name, slot) = both(var);
                quote!(let #name = &*#slot.pointer();)
            }
            Op::Define(var, Some(value)) => {
                let value = self.rewritten(value.clone());
                return self.define(*var, value, out);
            }
            Op::Define(var, None) => self.declare(*var),
            Op::Rebind(var) => return self.define(*var, syntax::path(both(var).0.clone()), out),
            Op::Receive(var) => {
                return self.define(*var, Expr::Verbatim(emitter.output(*var)), out);
            }
            Op::Guard(var) => emitter.guard(*var),
            Op::Keep(var) => [
                quote::ToTokens::to_token_stream(emitter.naming.guard(*var)),
                quote!(.keep();),
            ]
            .into_iter()
            .collect(),
            Op::Save(var) => {
                let (name, slot) = both(var);
                quote!(#slot.save(#name);)
            }
            Op::Clear(vars) => {
                match Vec::from_iter(vars.iter().map(|&var| emitter.slot(var))).as_slice() {
                    [slot] => quote!(#slot.clear();),
                    slots => quote!(_ = (#(#slots.scope()),*);),
                }
            }
            Op::Drop(var) => {
                return out.push(syntax::statement(
                    emitter
                        .program
                        .helper("drop", [syntax::path(both(var).0.clone())]),
                ));
            }
            Op::Detach(var) => {
                let (name, detached) = (both(var).0, emitter.word("Detached"));
                quote!(let #name = #detached::detached(#name);)
            }
            Op::Goto { label, is_last } => {
                let path = emitter.label_path(*label);
                let label = syn::parse_quote!(#path);
                return out.push(if *is_last {
                    Stmt::Expr(label, None)
                } else {
                    syntax::statement(syntax::leave(&emitter.block_label("arm"), Some(label)))
                });
            }
        };
        out.push(verbatim(step));
    }

    /// `let var;`
    fn declare(&self, var: Var) -> TokenStream {
        let (emitter, written) = (
            self.emitter,
            self.emitter.0.program[var].written_type.iter(),
        );
        let (name, pat, slot) = (
            emitter.0.naming.local(var),
            emitter.binding(var),
            emitter.slot(var),
        );
        match emitter.mode(var) {
            Mode::InPlace => quote!(let #name #(: *mut #written)* = #slot.in_place();),
            _ => quote!(let #pat #(: #written)*;),
        }
    }

    /// Starts a wait: puts the future in the frame.
    fn start(&mut self, suspend: &Suspend) -> TokenStream {
        let emitter = self.emitter;
        if let Some(Marker::Unknown(unknown)) = emitter.program.marker(&suspend.awaited).as_deref()
        {
            return syntax::located(emitter.opaque(suspend.slot, unknown), unknown.name().span());
        }
        let (slot, future, awaited) = (
            emitter.slot(suspend.slot),
            emitter.word("future"),
            self.rewritten(suspend.awaited.clone()),
        );
        match is_long(&awaited) {
            true => quote!(let #future = #awaited; #slot.begin(#future);),
            false => quote!(#slot.begin(#awaited);),
        }
    }
}

impl Spelling for Rewriter<'_> {
    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        match statement {
            Statement::Plain(stmt) => {
                let mut stmt = stmt.clone();
                self.visit_stmt_mut(&mut stmt);
                out.push(stmt);
            }
            Statement::Suspend(suspend) | Statement::Again(suspend) => {
                out.push(verbatim(self.start(suspend)))
            }
            Statement::Op(op) => self.op(op, out),
            // A script has steps in place of these.
            _ => {}
        }
    }

    fn define(&mut self, var: Var, mut value: Expr, out: &mut Vec<Stmt>) {
        let (emitter, written) = (
            self.emitter,
            self.emitter.0.program[var].written_type.as_ref(),
        );
        if emitter.mode(var) != Mode::InPlace {
            let (pat, written) = (emitter.binding(var), written.iter());
            return out.push(syntax::local(
                syn::Pat::Verbatim(quote!(#pat #(: #written)*)),
                value,
            ));
        }
        let (name, slot) = (emitter.0.naming.local(var), emitter.slot(var));
        if written.is_none() && is_long(&value) {
            out.push(syntax::local(
                syn::parse_quote!(#name),
                std::mem::replace(&mut value, syntax::path(name.clone())),
            ));
        }
        let typed: Vec<_> = written
            .filter(|ty| !shape::is_printable(ty))
            .into_iter()
            .collect();
        out.push(verbatim(
            match self.script.pointers.contains(&var) || !typed.is_empty() {
                true => quote!(let #name #(: *mut #typed)* = #slot.put(#value);),
                false => quote!(#slot.save(#value);),
            },
        ));
    }
}
