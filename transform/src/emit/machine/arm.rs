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
        let arm = self.block_label("arm");
        match (resume, statements.as_slice()) {
            (resume, _) if self.scripts.arms[label].is_labelled => {
                quote!(#pat => #arm: { #resume #(#statements)* })
            }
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
        if let Some(question) = &self.scripts.arms[from.label].question {
            let (pat, mark) = (
                question.result.map_or(quote!(_), |var| self.binding(var)),
                question.mark,
            );
            let slot = syntax::located(slot, mark.span);
            return quote!(let #done(#pat) = #slot.resume(#continuation) #mark else { #suspension };);
        }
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
        quote!(let #done #(::<#written>)* (#pat) = #slot.resume(#continuation) else { #suspension };)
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

    /// The `let` for these steps, if each gives a variable of the frame its name.
    fn bring(self, steps: &[&Op]) -> TokenStream {
        let named = |step: &&Op| {
            let (var, method) = match **step {
                Op::Take(var) => {
                    return Some((
                        self.binding(var),
                        [self.slot(var), quote!(.take())].into_iter().collect(),
                    ));
                }
                Op::Copy(var) => return Some((self.binding(var), self.copy(var))),
                Op::Point {
                    var,
                    is_full: false,
                } => (var, quote!(in_place)),
                Op::Point { var, .. } | Op::Lend(var) => (var, quote!(pointer)),
                _ => return None,
            };
            let (name, slot, borrow) = (
                self.0.naming.local(var),
                self.slot(var),
                matches!(step, Op::Lend(_)).then(|| quote!(&*)),
            );
            Some((quote!(#name), quote!(#borrow #slot.#method())))
        };
        match steps
            .iter()
            .map(named)
            .collect::<Option<(Vec<_>, Vec<_>)>>()
        {
            None => TokenStream::new(),
            Some((pats, values)) if pats.len() == 1 => quote!(let #(#pats)* = #(#values)*;),
            Some((pats, values)) => quote!(let (#(#pats),*) = (#(#values),*);),
        }
    }

    /// A copy of a variable that stays in the frame too. rustc checks that it is `Copy`, unless it
    /// is evidently a `&mut`.
    pub(super) fn copy(self, var: Var) -> TokenStream {
        let slot = self.slot(var);
        if self.program[var].shape.is_copy() {
            quote!(#slot.get())
        } else {
            quote!(#slot.copy_or_take())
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

impl Rewriter<'_> {
    /// Whether the statement takes one line here.
    fn fits(&self, statement: &TokenStream) -> bool {
        text::fits(statement, self.indents)
    }

    fn op(&mut self, op: &Op, out: &mut Vec<Stmt>) {
        let emitter = self.emitter;
        let both = |var: &Var| (emitter.0.naming.local(*var), emitter.slot(*var));
        let step = match op {
            Op::Take(_) | Op::Copy(_) | Op::Point { .. } | Op::Lend(_) => emitter.bring(&[op]),
            Op::Define(var, Some(value)) => {
                if let Some(begun) = self.begin_call(*var, value) {
                    return out.push(verbatim(begun));
                }
                let value = self.rewritten((**value).clone());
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
                    slots => {
                        let clear = emitter.word("clear");
                        quote!(#clear([#(&#slots),*]);)
                    }
                }
            }
            Op::Drop(var) => {
                return out.push(syntax::statement(
                    emitter
                        .program
                        .helper("drop", [syntax::path(both(var).0.clone())]),
                ));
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
        // A long value gets a `let`, so that it is not nested in a call of ours.
        match quote!(#slot.begin(#awaited);) {
            short
                if self.fits(&short)
                    || matches!(awaited, Expr::If(_)) && emitter.futures().count() == 1 =>
            {
                short
            }
            _ => quote!(let #future = #awaited; #slot.begin(#future);),
        }
    }
}

impl Spelling for Rewriter<'_> {
    fn indent(&mut self, levels: isize) {
        self.indents = self.indents.saturating_add_signed(levels);
    }

    /// Two short names share a `let`.
    fn together(&mut self, first: &Statement, second: &Statement) -> Option<Stmt> {
        let (Statement::Op(first), Statement::Op(second)) = (first, second) else {
            return None;
        };
        let both = self.emitter.bring(&[first, second]);
        (!both.is_empty() && self.fits(&both)).then(|| verbatim(both))
    }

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
        let has_pointer = self.script.pointers.contains(&var);
        let stored = if has_pointer {
            quote!(let #name = #slot.put(#value);)
        } else {
            quote!(#slot.save(#value);)
        };
        if written.is_none() && !self.fits(&stored) && !matches!(value, Expr::If(_)) {
            out.push(syntax::local(
                syn::parse_quote!(#name),
                std::mem::replace(&mut value, syntax::path(name.clone())),
            ));
        }
        let typed: Vec<_> = written
            .filter(|ty| !shape::is_printable(ty))
            .into_iter()
            .collect();
        out.push(verbatim(match has_pointer || !typed.is_empty() {
            true => quote!(let #name #(: *mut #typed)* = #slot.put(#value);),
            false => quote!(#slot.save(#value);),
        }));
    }
}
