//! Runs a macro whose expansion is unknown, in an `async` block of its own.
//!
//! Its tokens cannot be rewritten, so the block takes each variable that they name out of the
//! frame, under that name, and puts it back when the macro has ended.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::Emitter;
use crate::ir::Shape;
use crate::ir::marker::Unknown;
use crate::ir::tree::Suspend;
use crate::ir::{Guess, Var};
use crate::plan::Handed;
use crate::syntax;

/// Types that are used through a shared reference, and whose guards borrow them.
const CELLS: &str = "Cell RefCell Mutex RwLock";

/// A step by which the block comes by the macro's variables.
enum Take {
    Statements(TokenStream),
    /// The macro reads the variable of this name in this slot.
    InPlace(TokenStream, TokenStream),
}

impl Emitter<'_> {
    pub(super) fn opaque(&self, suspend: &Suspend, unknown: &Unknown) -> TokenStream {
        let [exit, value] = ["exit", "given"].map(|name| self.shared(name));
        let [ended, any, rest] = ["Ended", "any", "rest"].map(|name| self.import(name));
        let (takes, saves) = self.hand_over(suspend.label, unknown);
        let call = self.without_self(unknown.call.to_token_stream());
        let declared = unknown.declares.iter().map(|&var| {
            let (slot, name) = (self.slot(var), &self.program[var].ident);
            quote!(#slot.save(#name);)
        });
        let (nothing, same) = (
            quote!(<_ as ::core::default::Default>::default()),
            self.same_variables(suspend.label),
        );
        let leave = quote!(break 'ended #nothing;);
        let mut run = match unknown.statement {
            true => {
                quote!(#call; #same #saves #(#declared)* #exit.with(#ended::Value(())).await; #leave)
            }
            false => {
                let (is_value, given) = (self.is_value(suspend), self.given_value(suspend));
                quote!(match #call { #is_value #value => { #same #saves #given.await; #leave } })
            }
        };
        if !unknown.loops.is_empty() {
            let jump = self.jumps(unknown, run);
            run = quote!(let #value = #jump; #saves #exit.with(#ended::Jump(#value)).await; #leave);
        }
        let forget = self.import("forget");
        let (slot, output) = (self.slot(suspend.slot), &self.program.output);
        let heir = self
            .heir(suspend.label)
            .map(|var| self.slot(var))
            .into_iter();
        let never = self.import("never");
        let body = takes.into_iter().rfold(quote!(#forget('ended: { #run }); #rest().await), |inside, take| match take {
            Take::Statements(statements) => quote!(#statements #inside),
            // In a guard, a binding is the matched place itself.
            Take::InPlace(name, slot) => quote!(match *#slot.in_place() { #name if { #inside } => #never(), _ => #never() }),
        });
        quote! {
            #slot.enter(|#exit| async move {
                if false { return #any::<#output>(); }
                #body
            });
            #(#slot.bequeath(&#heir);)*
        }
    }

    /// An arm that does not compile if the macro is a place in a variable that could be changed.
    fn is_value(&self, suspend: &Suspend) -> TokenStream {
        let is_guessed =
            |guess: &Guess| matches!(guess, Guess::Value(slot) if *slot == suspend.slot);
        let given = self.plan.analysis.given[&suspend.label]
            .iter()
            .filter(|handed| handed.is_live && !self.stays_in_place(handed));
        let borrows = given.filter_map(|handed| {
            let (variable, name) = (
                &self.program[handed.var],
                self.without_self(self.program[handed.var].ident.to_token_stream()),
            );
            match variable.shape {
                Shape::Unique(_) => Some(quote!(&mut *#name)),
                _ => (!self.is_copied(handed.var)).then(|| quote!(&mut #name)),
            }
        });
        let (value, never) = (self.shared("given"), self.import("never"));
        let arms = borrows.map(|borrow| quote!(ref #value if false && { let _ = (#value, #borrow); true } => #never(),));
        arms.filter(|_| self.program.guesses.iter().any(is_guessed))
            .collect()
    }

    /// The future that reports the macro's value.
    fn given_value(&self, suspend: &Suspend) -> TokenStream {
        let ([exit, value], [ended, never]) = (
            ["exit", "given"].map(|name| self.shared(name)),
            ["Ended", "never"].map(|name| self.import(name)),
        );
        let report = quote!(#exit.with(#ended::Value(#value)));
        // The dead branch gives the type, and asks nothing of its lifetimes.
        if self.program[suspend.slot].lends {
            quote!(if false { #never(); #report; } #exit.with_borrowed(#value))
        } else {
            report
        }
    }

    /// Does not compile if the macro has declared a new variable under the name of a live one.
    fn same_variables(&self, label: usize) -> TokenStream {
        let live = self.plan.analysis.given[&label]
            .iter()
            .filter(|handed| handed.is_live);
        let names =
            live.map(|handed| self.without_self(self.program[handed.var].ident.to_token_stream()));
        let unchanged = self.import("unchanged");
        let borrows = names.fold(
            quote!(()),
            |others, name| quote!((#unchanged(&#name), #others)),
        );
        quote!(if false { break 'ended #borrows; })
    }

    /// Stands in for the loops around the macro. Gives the number of the jump that it makes.
    fn jumps(&self, unknown: &Unknown, run: TokenStream) -> TokenStream {
        let again = self.shared("again");
        let loops = unknown
            .loops
            .iter()
            .enumerate()
            .rfold(run, |inside, (index, exit)| {
                let (label, [left, continued]) = (
                    exit.label.iter(),
                    [2 * index, 2 * index + 1].map(Literal::usize_unsuffixed),
                );
                quote! {
                    let mut #again = false;
                    let () = #(#label:)* loop {
                        if #again { break 'jump #continued; }
                        #again = true;
                        #inside
                    };
                    break 'jump #left;
                }
            });
        quote!('jump: { #loops })
    }

    /// The code that binds the macro's variables, and the code that puts them back.
    fn hand_over(&self, label: usize, unknown: &Unknown) -> (Vec<Take>, TokenStream) {
        let (given, heir) = (&self.plan.analysis.given[&label], self.heir(label));
        let mut vars: Vec<Var> = given.iter().map(|handed| handed.var).collect();
        // If the macro returns, panics or is cancelled, what it took must not go before younger variables.
        let taken = given
            .iter()
            .filter(|handed| !self.stays_in_place(handed))
            .map(|handed| &self.program[handed.var]);
        let oldest = taken
            .filter(|variable| !variable.is_quiet())
            .map(|variable| variable.age())
            .min();
        let kept = self.plan.analysis.crossings[label]
            .kept
            .iter()
            .map(|kept| kept.var);
        vars.extend(kept.filter(|&var| {
            !self.program[var].is_quiet() && oldest.is_some_and(|age| age < self.program[var].age())
        }));
        vars.sort_by_key(|&var| self.program[var].age());
        vars.dedup();
        let mut definitions = unknown.definitions.iter().peekable();
        let (mut takes, mut saves, mut bound) = (Vec::new(), TokenStream::new(), HashSet::new());
        for var in vars.into_iter().map(Some).chain([None]) {
            while let Some(definition) = definitions
                .next_if(|definition| definition.sees.iter().all(|seen| bound.contains(seen)))
            {
                takes.push(Take::Statements(
                    self.without_self(definition.item.to_token_stream()),
                ));
            }
            let Some(var) = var else { break };
            let slot = self.slot(var);
            let Some(handed) = given.iter().find(|handed| handed.var == var) else {
                let guard = self.naming.guard(self.program, var);
                takes.push(Take::Statements(quote!(let #guard = #slot.scope();)));
                saves.extend(quote!(#guard.keep();));
                continue;
            };
            bound.insert(var);
            let name = self.without_self(self.program[var].ident.to_token_stream());
            if self.stays_in_place(handed)
                && oldest.is_some_and(|age| age < self.program[var].age())
            {
                let guard = self.naming.guard(self.program, var);
                takes.push(Take::Statements(quote!(let #guard = #slot.scope();)));
                saves.extend(quote!(#guard.keep();));
            }
            takes.push(match () {
                () if self.stays_in_place(handed) && self.program[var].is_one_of(CELLS) => {
                    Take::Statements(quote!(let #name = &*#slot.in_place();))
                }
                () if self.is_copied(var) && !self.stays_in_place(handed) => {
                    Take::Statements(self.copy(var, name.clone()))
                }
                () if self.stays_in_place(handed) => Take::InPlace(name.clone(), slot.clone()),
                () => Take::Statements(quote!(let mut #name = #slot.take();)),
            });
            if self.must_remain(handed) && heir != Some(var) {
                saves.extend(quote!(#slot.save(#name);));
                let mut younger = given
                    .iter()
                    .filter(|other| self.program[other.var].age() > self.program[var].age());
                if younger.any(|other| self.program[other.var].ident == self.program[var].ident) {
                    let message = format!(
                        "this macro uses two variables named `{name}`, which `#[suspend]` cannot keep apart: rename one"
                    );
                    self.refuse(unknown.name().span(), message);
                }
            }
        }
        (takes, saves)
    }

    pub(super) fn is_copied(&self, var: Var) -> bool {
        let variable = &self.program[var];
        !variable.mutable && (variable.shape.is_copy() || variable.shape.is_reference())
    }

    /// Whether the macro is taken only to read the variable, which it can then do where that lies.
    pub(super) fn stays_in_place(&self, handed: &Handed) -> bool {
        let variable = &self.program[handed.var];
        let is_cell = variable.is_one_of(CELLS);
        let is_read = is_cell
            || handed.is_held
            || handed.is_live && (variable.is_quiet() || variable.is_one_of("Rc Arc"));
        handed.is_lent
            || is_read && !variable.mutable && (handed.is_held || !self.is_copied(handed.var))
    }

    fn must_remain(&self, handed: &Handed) -> bool {
        !self.is_copied(handed.var)
            && !self.stays_in_place(handed)
            && (handed.is_live
                || handed.is_borrowed
                || handed.is_held
                || !self.program[handed.var].is_quiet())
    }

    /// The one variable that the macro may consume or not: the youngest that is dead afterwards.
    fn heir(&self, label: usize) -> Option<Var> {
        let given = self.plan.analysis.given.get(&label)?;
        given
            .iter()
            .rfind(|handed| !handed.is_live && self.must_remain(handed))
            .map(|handed| handed.var)
    }

    pub(super) fn heirs(&self) -> HashSet<Var> {
        self.unknown_macros()
            .filter_map(|label| self.heir(label))
            .collect()
    }

    /// The labels of the macros that run in this way.
    pub(super) fn unknown_macros(&self) -> impl Iterator<Item = usize> {
        let from = self.plan.arms.iter().filter_map(|arm| arm.from.as_ref());
        from.filter(|from| self.program[from.slot].role == crate::ir::Role::Macro)
            .map(|from| from.label)
    }

    /// The machine is a closure, in which no variable can be called `self`.
    pub(super) fn without_self(&self, tokens: TokenStream) -> TokenStream {
        let this = self.shared("this").to_string();
        syntax::rename_variable(tokens, "self", &this)
    }
}
