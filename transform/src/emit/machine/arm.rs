//! One arm of the machine's `match`: it resumes, runs the user's code, and gives the next label.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, Stmt};

use super::rewrite::Rewriter;
use crate::devices::macros;
use crate::emit::spelling::Spelling;
use crate::guess::shape;
use crate::guess::temporaries::may_have_temporaries;
use crate::ir::marker::Marker;
use crate::ir::tree::{Op, Statement, Suspend};
use crate::ir::{Var, pattern};
use crate::plan::{Mode, Plan};
use crate::syntax::{self, text, verbatim};

const GUARD: &str =
    "A `scope()` drops its variable in turn with those on the stack, unless `keep()` comes first.";

pub fn arm(plan: &Plan, label: usize) -> TokenStream {
    let (pat, script) = (plan.label_path(label), &plan.scripts.arms[label]);
    let resume = plan.arms[label].from.as_ref().map(|it| resume(plan, it));
    let statements = Rewriter::new(plan, label).block(&script.block);
    let name = script.is_labelled.then(|| plan.block_label("arm"));
    match (name, &resume, statements.as_slice()) {
        (Some(name), ..) => quote!(#pat => #name: { #resume #(#statements)* }),
        (_, None, [Stmt::Expr(only, None) | Stmt::Expr(only @ Expr::Return(_), _)]) => {
            quote!(#pat => #only,)
        }
        _ => quote!(#pat => { #resume #(#statements)* }),
    }
}

/// Asks the awaited future for its output, and suspends again if it has none.
fn resume(plan: &Plan, from: &Suspend) -> TokenStream {
    let [done, continuation] = plan.words(["Done", "continuation"]);
    let (slot, script) = (plan.slot(from.slot), &plan.scripts.arms[from.label]);
    let suspension = plan.suspension();
    if let Some(question) = &script.question {
        let pat = question.result.map_or(quote!(_), |var| plan.binding(var));
        let (slot, mark) = (syntax::located(slot, question.mark.span), question.mark);
        return quote!(let #done(#pat) = #slot.resume(#continuation) #mark else { #suspension };);
    }
    let pat = match from.result {
        None => quote!(_),
        Some(var) if script.receives => output(plan, var).to_token_stream(),
        Some(var) => plan.binding(var),
    };
    if let Some(Marker::Unknown(unknown)) = plan.program.marker(&from.awaited).as_deref() {
        return macros::arm::resume(plan, from.slot, unknown, &pat);
    }
    let joined = plan.word("Joined");
    if plan.program.marks(&from.awaited, Marker::is_join) {
        return quote!(let #done(#joined(#pat)) = #slot.resume(#continuation) else { #suspension };);
    }
    let written = from.result.iter().flat_map(|&var| &plan[var].written_type);
    quote!(let #done #(::<#written>)* (#pat) = #slot.resume(#continuation) else { #suspension };)
}

/// What the output is called until it is given to its variable.
fn output(plan: &Plan, var: Var) -> &syn::Ident {
    match plan.mode(var) {
        Mode::InPlace if !plan[var].is_named() => plan.naming.local(var),
        _ => &plan.naming.output,
    }
}

/// The two sides of the `let` for this step, if it gives a variable of the frame its name.
fn naming(plan: &Plan, step: &Op) -> Option<(TokenStream, TokenStream)> {
    let (Op::Take(var) | Op::Copy(var) | Op::Lend(var) | Op::Point { var, .. }) = *step else {
        return None;
    };
    let (name, slot) = (plan.naming.local(var).to_token_stream(), plan.slot(var));
    Some(match step {
        Op::Take(_) => (plan.binding(var), quote!(#slot.take())),
        Op::Copy(_) => (plan.binding(var), plan.copy(var)),
        Op::Lend(_) => (name, quote!(&*#slot.pointer())),
        Op::Point { is_full: true, .. } => (name, quote!(#slot.pointer())),
        _ => (name, quote!(#slot.in_place())),
    })
}

impl Rewriter<'_> {
    /// Whether the statement takes one line here.
    fn fits(&self, statement: &TokenStream) -> bool {
        text::fits(statement, self.indents)
    }

    fn op(&mut self, op: &Op, out: &mut Vec<Stmt>) {
        let (plan, [drop, clear]) = (self.plan, self.plan.words(["drop", "clear"]));
        let both = |var: Var| (plan.naming.local(var), plan.slot(var));
        let step = match *op {
            Op::Take(_) | Op::Copy(_) | Op::Point { .. } | Op::Lend(_) => {
                let (pat, value) = naming(plan, op).unzip();
                quote!(let #pat = #value;)
            }
            Op::Define(var, Some(ref value)) => {
                let Some(begun) = self.begin_call(var, value) else {
                    let value = self.rewritten((**value).clone());
                    return self.define(var, value, out);
                };
                begun
            }
            Op::Define(var, None) => {
                let ((name, slot), pat) = (both(var), plan.binding(var));
                let written = plan[var].written_type.iter();
                match plan.mode(var) {
                    Mode::InPlace => quote!(let #name #(: *mut #written)* = #slot.in_place();),
                    _ => quote!(let #pat #(: #written)*;),
                }
            }
            Op::Typed(ref local) => {
                let (mut pat, never) = (local.pat.clone(), plan.word("never"));
                let vars = pattern::bindings(&pat)
                    .into_iter()
                    .filter(|&it| plan.mode(it) != Mode::Local);
                let (names, slots): (Vec<_>, Vec<_>) = vars.map(both).unzip();
                self.visit_pat_mut(&mut pat);
                quote!(if false { let #pat; #never(); #(#slots.is_for(&#names);)* })
            }
            Op::Rebind(var) => return self.define(var, syntax::path(both(var).0.clone()), out),
            Op::Receive(var) => {
                return self.define(var, syntax::path(output(plan, var).clone()), out);
            }
            Op::Guard(var) => {
                let (guard, slot) = (plan.naming.guard(var), plan.slot(var));
                let note =
                    std::mem::replace(&mut self.explains_guard, false).then(|| syntax::doc(GUARD));
                quote!(#note let #guard = #slot.scope();)
            }
            Op::Keep(var) => {
                let guard = plan.naming.guard(var);
                quote!(#guard.keep();)
            }
            Op::Save(var) => {
                let (name, slot) = both(var);
                quote!(#slot.save(#name);)
            }
            Op::Clear(ref vars) => {
                match &Vec::from_iter(vars.iter().map(|&it| plan.slot(it)))[..] {
                    [slot] => quote!(#slot.clear();),
                    slots => quote!(#clear([#(&#slots),*]);),
                }
            }
            Op::Drop(var) => {
                let name = plan.naming.local(var);
                quote!(#drop(#name);)
            }
            Op::Goto { label, is_last } => {
                let (path, arm) = (plan.label_path(label), plan.block_label("arm"));
                return out.push(match is_last {
                    true => Stmt::Expr(syn::parse_quote!(#path), None),
                    false => syn::parse_quote!(break #arm #path;),
                });
            }
        };
        out.push(verbatim(step));
    }

    /// `frame.count.save(0);` for `let count = 0; frame.count.save(count);`.
    fn saved_at_once(&mut self, local: &syn::Local, var: Var) -> Option<TokenStream> {
        let (plan, init) = (self.plan, local.init.as_ref()?);
        let is_plain = plan[var].written_type.is_none() && local.attrs.is_empty();
        let is_alike = init.diverge.is_none() && !may_have_temporaries(&plan.program, &init.expr);
        (pattern::simple(&local.pat) == Some(var) && is_plain && is_alike).then(|| {
            let (slot, value) = (plan.slot(var), self.rewritten((*init.expr).clone()));
            quote!(#slot.save(#value);)
        })
    }

    /// Starts a wait: puts the future in the frame.
    fn start(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let (plan, slot) = (self.plan, self.plan.slot(suspend.slot));
        if let Some(Marker::Unknown(unknown)) = plan.program.marker(&suspend.awaited).as_deref() {
            let run = macros::arm::run(plan, suspend.slot, unknown);
            return out.push(verbatim(syntax::located(run, unknown.name().span())));
        }
        let awaited = self.receiver_first(suspend.awaited.clone(), out);
        let (future, mut awaited) = (plan.word("future"), self.rewritten(awaited));
        let fits = |awaited: &Expr| self.fits(&quote!(let #future = #awaited;));
        if !fits(&awaited) {
            let mut shorter = awaited.clone();
            let name = self.name_receiver(&suspend.awaited, &mut shorter);
            if let Some(name) = name.filter(|_| fits(&shorter)) {
                out.push(verbatim(name));
                awaited = shorter;
            }
        }
        let short = quote!(#slot.begin(#awaited););
        // A long value gets a `let`, so that it is not nested in a call of ours.
        // So does any beside a guard: if a temporary's destructor panicked after `begin`, the guard
        // would drop its variable before the future that borrows it.
        let is_guard = |it: &Statement| matches!(it, Statement::Op(Op::Guard(_)));
        let has_guard = self.script.block.all().any(is_guard);
        out.push(verbatim(match self.fits(&short) && !has_guard {
            true => short,
            false => quote!(let #future = #awaited; #slot.begin(#future);),
        }));
    }
}

impl Spelling for Rewriter<'_> {
    fn indent(&mut self, levels: isize) {
        self.indents = self.indents.saturating_add_signed(levels);
    }

    fn together(&mut self, first: &Statement, second: &Statement) -> Option<Stmt> {
        let both = match (first, second) {
            (Statement::Plain(Stmt::Local(local)), &Statement::Op(Op::Save(var))) => {
                self.saved_at_once(local, var)?
            }
            // Two short names share a `let`.
            (Statement::Op(first), Statement::Op(second)) => {
                let (a, first) = naming(self.plan, first)?;
                let (b, second) = naming(self.plan, second)?;
                quote!(let (#a, #b) = (#first, #second);)
            }
            _ => return None,
        };
        self.fits(&both).then(|| verbatim(both))
    }

    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        match statement {
            Statement::Plain(stmt) => {
                let mut stmt = stmt.clone();
                self.visit_stmt_mut(&mut stmt);
                out.push(stmt);
            }
            Statement::Suspend(it) | Statement::Again(it) => self.start(it, out),
            Statement::Op(op) => self.op(op, out),
            // A script has steps in place of these.
            _ => {}
        }
    }

    fn define(&mut self, var: Var, mut value: Expr, out: &mut Vec<Stmt>) {
        let (plan, written) = (self.plan, self.plan[var].written_type.iter());
        let (name, slot, pat) = (plan.naming.local(var), plan.slot(var), plan.binding(var));
        if plan.mode(var) != Mode::InPlace {
            let pat = syn::Pat::Verbatim(quote!(#pat #(: #written)*));
            return out.push(syntax::local(pat, value));
        }
        // The frame has the written type, if it can name that.
        let typed = Vec::from_iter(written.clone().filter(|ty| !shape::is_printable(ty)));
        let stored = |value: &Expr| match self.script.pointers.contains(&var) || !typed.is_empty() {
            true => quote!(let #name #(: *mut #typed)* = #slot.put(#value);),
            false => quote!(#slot.save(#value);),
        };
        if written.len() == 0 && !self.fits(&stored(&value)) {
            let long = std::mem::replace(&mut value, syntax::path(name.clone()));
            out.push(syntax::local(syn::parse_quote!(#name), long));
        }
        out.push(verbatim(stored(&value)));
    }
}
