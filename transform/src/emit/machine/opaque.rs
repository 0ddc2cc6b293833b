//! Runs a macro whose expansion is unknown, in an `async` block of its own.
//!
//! The block takes each variable that the macro names out of the frame, under that name, and puts
//! it back when the macro has ended.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Expr;

use super::Emitter;
use crate::emit::output::Body;
use crate::ir::marker::Unknown;
use crate::ir::{Shape, Var};
use crate::plan::{Handing, Handover, Returning};
use crate::syntax;

impl Emitter<'_> {
    pub(super) fn opaque(self, running: Var, unknown: &Unknown) -> TokenStream {
        let (handover, [exit, given, ended, forget]) = (
            &self.0.handovers[&running],
            self.words(["exit", "given", "Ended", "forget"]),
        );
        let (call, saves) = (self.without_self(&unknown.call), self.saves(handover));
        let may_shadow = unknown.statement && !handover.live.is_empty();
        let leave = match () {
            () if may_shadow => quote!(break 'ended <_ as ::core::default::Default>::default();),
            () if unknown.loops.is_empty() => quote!(),
            () => quote!(break 'ended;),
        };
        let is_simple = !unknown.statement
            && saves.is_empty()
            && handover.not_places.is_empty()
            && !handover.lends
            && !self.program[running].is_extended;
        let ends_there = is_simple && unknown.loops.is_empty() && handover.leftovers.is_empty();
        let mut run = if unknown.statement {
            let (slots, names) = (
                unknown.declares.iter().map(|&var| self.slot(var)),
                unknown.declares.iter().map(|&var| self.as_written(var)),
            );
            let same = may_shadow.then(|| self.same_variables(handover));
            quote!(#call; #same #saves #(#slots.save(#names);)* #exit.value(()).await; #leave)
        } else if ends_there {
            quote!(#exit.done(#call).await)
        } else if is_simple {
            quote!(#exit.value(#call).await; #leave)
        } else if self.program[running].is_extended {
            let report = self.report(handover);
            quote!({ let #given = #call; #saves #report.await; #leave })
        } else {
            let (is_value, report) = (self.is_value(handover), self.report(handover));
            quote!(match #call { #is_value #given => { #saves #report.await; #leave } })
        };
        if !unknown.loops.is_empty() {
            let jump = self.jumps(unknown, run);
            run = quote!(let #given = #jump; #saves #exit.with(#ended::Jump(#given)).await; #leave);
        }
        let run = match () {
            () if may_shadow => quote!(#forget('ended: { #run });),
            () if !unknown.loops.is_empty() => quote!('ended: { #run }),
            () if unknown.statement => quote!({ #run }),
            () => run,
        };
        let end = (!ends_there).then(|| self.after_scope(handover, handover.leftovers.len()));
        let body = self.hand_over_all(&handover.steps, handover, unknown, quote!(#run #end));
        let (slot, typed, leftovers) = (
            self.slot(running),
            may_coerce(unknown).then(|| self.typed_return(Body::Machine)),
            handover.leftovers.iter().map(|&var| self.slot(var)),
        );
        let block = quote!(|#exit| async move { #typed #body });
        let note = syntax::doc(&format!(
            "`{}!` may await, return or jump, so it runs in a block of its own.",
            unknown.name()
        ));
        let is_read = handover
            .steps
            .iter()
            .any(|step| matches!(step, Handing::Read(_)));
        let guard = is_read.then(|| syntax::doc("A `match` guard gives it a variable without moving that. `exit` hands out its value, and never resumes."));
        let note = quote!(#note #guard);
        match handover.leftovers.is_empty() {
            true => quote!(#note #slot.run(#block);),
            false => quote!(#note #slot.run_with([#(#leftovers.leftover()),*], #block);),
        }
    }

    /// Runs the macro on, and binds `pat` to how it has ended, unless it has returned.
    pub(super) fn resume_macro(
        self,
        running: Var,
        unknown: &Unknown,
        pat: &TokenStream,
    ) -> TokenStream {
        let [has_returned, done, suspended, result, continuation] =
            self.words(["Returned", "Done", "Suspended", "result", "continuation"]);
        let (slot, suspension, returned) = (
            self.slot(running),
            self.suspension(),
            self.done(Expr::Verbatim(quote!(#result))),
        );
        let requoted = (unknown.quotes_self && matches!(self.returning, Returning::Inside { variant: "Ok", .. })).then(|| {
            let ([requoted, never], this, path, krate) = (self.words(["requoted", "never"]), self.word("this").to_string(), &unknown.call.path, &self.0.krate);
            quote!(#done(#has_returned(#krate::machine::Err(#result))) => { #path!(false, "{}", #requoted(&#result, #this)); #never() })
        });
        if requoted.is_none() && syn::parse2::<syn::Ident>(pat.clone()).is_ok() {
            return quote! {
             let #done(#pat) = #slot.resume(#continuation) else { #suspension };
             if let #has_returned(#result) = #pat { return #returned; }
            };
        }
        quote! {
            let #pat = match #slot.resume(#continuation) {
                #suspended => #suspension,
                #requoted
                #done(#has_returned(#result)) => return #returned,
                #done(#result) => #result,
            };
        }
    }

    /// The name that the macro's tokens have for a variable.
    fn as_written(self, var: Var) -> TokenStream {
        self.without_self(&self.program[var].ident)
    }

    /// The steps before the macro, with the code that is `inside` their scope.
    fn hand_over_all(
        self,
        steps: &[Handing],
        handover: &Handover,
        unknown: &Unknown,
        inside: TokenStream,
    ) -> TokenStream {
        if let [Handing::Copy(a), Handing::Copy(b), rest @ ..] = steps {
            let (names, copies) = (
                [a, b].map(|&var| self.as_written(var)),
                [a, b].map(|&var| self.copy(var)),
            );
            let both = quote!(let (#(#names),*) = (#(#copies),*););
            if self.program[*a].ident != self.program[*b].ident && syntax::text::fits(&both, 6) {
                let inside = self.hand_over_all(rest, handover, unknown, inside);
                return quote!(#both #inside);
            }
        }
        let [step, rest @ ..] = steps else {
            return inside;
        };
        let inside = self.hand_over_all(rest, handover, unknown, inside);
        self.hand_over(*step, handover, unknown, &inside)
    }

    /// One step before the macro, with the code that is `inside` its scope.
    fn hand_over(
        self,
        step: Handing,
        handover: &Handover,
        unknown: &Unknown,
        inside: &TokenStream,
    ) -> TokenStream {
        match step {
            Handing::Define(index) => [
                self.without_self(&unknown.definitions[index].item),
                inside.clone(),
            ]
            .into_iter()
            .collect(),
            Handing::Guard(var) => [self.guard(var), inside.clone()].into_iter().collect(),
            Handing::Copy(var) => {
                let (name, copy) = (self.as_written(var), self.copy(var));
                quote!(let #name = #copy; #inside)
            }
            Handing::Alias(var) => {
                let (name, slot) = (self.as_written(var), self.slot(var));
                let ([alias, probe, ty], method) = (
                    self.words(["Alias", "NoBlanketImpl", "Type"]),
                    syntax::tokens::only_method(
                        unknown.call.tokens.clone(),
                        &self.program[var].ident,
                    ),
                );
                let note = syntax::doc(
                    "Does not compile if an `impl<T> Trait for T` would take the alias itself for the receiver.",
                );
                let probe = quote!(if false {
                 #note
                 trait #probe { fn #method(&mut self) -> #ty<()> { #ty::UNKNOWN } }
                 impl<T> #probe for #alias<T> {}
                 #name.#method().pass();
                });
                quote!(let mut #name = #slot.alias(); #probe #inside)
            }
            // In a guard, a binding is the matched place itself.
            Handing::Read(var) => {
                let (name, slot, never) =
                    (self.as_written(var), self.slot(var), self.word("never"));
                let guard = match syn::parse2::<Expr>(inside.clone()) {
                    Ok(Expr::Await(_)) => inside.clone(),
                    _ => quote!({ #inside }),
                };
                let place = if handover.whole.contains(&var) {
                    quote!(pointer)
                } else {
                    quote!(in_place)
                };
                quote!(match *#slot.#place() { #name if #guard => #never(), _ => #never() })
            }
            Handing::Take(var) => {
                let (name, slot) = (self.as_written(var), self.slot(var));
                let scope = quote!(let mut #name = #slot.take(); #inside);
                match handover
                    .leftovers
                    .iter()
                    .position(|&leftover| leftover == var)
                    .filter(|&older| older > 0)
                {
                    None => scope,
                    Some(older) => {
                        let (label, end) = (
                            self.leftover_label(older),
                            self.after_scope(handover, older),
                        );
                        quote!(#label: { #scope } #end)
                    }
                }
            }
        }
    }

    fn leftover_label(self, older: usize) -> syn::Lifetime {
        self.block_label(&format!("leftover{older}"))
    }

    /// What follows a scope in the block, while `left` variables are still in scope there.
    ///
    /// `{ let a; 'leftover1: { let b; ..; pause().await; break 'leftover1 } stay().await }` drops `b` when
    /// it is polled again, and `a` when it is dropped.
    fn after_scope(self, handover: &Handover, left: usize) -> TokenStream {
        let [stay, pause] = self.words(["stay", "pause"]);
        match left.min(handover.leftovers.len()) {
            0 | 1 => quote!(#stay().await),
            left => {
                let label = self.leftover_label(left - 1);
                quote!(#pause().await; break #label)
            }
        }
    }

    /// Puts back what the block has taken out of the frame.
    fn saves(self, handover: &Handover) -> TokenStream {
        let each = handover.steps.iter().filter_map(|step| match *step {
            Handing::Guard(var) => Some(
                [
                    quote::ToTokens::to_token_stream(self.naming.guard(var)),
                    quote!(.keep();),
                ]
                .into_iter()
                .collect(),
            ),
            Handing::Take(var) if handover.saved.contains(&var) => {
                let (name, slot) = (self.as_written(var), self.slot(var));
                Some(quote!(#slot.save(#name);))
            }
            _ => None::<TokenStream>,
        });
        each.collect()
    }

    /// Arms that do not compile if the macro is a place: `first!(pair).push(1)` would change a copy.
    fn is_value(self, handover: &Handover) -> TokenStream {
        let [given, never] = self.words(["given", "never"]);
        let arms = handover.not_places.iter().map(|&var| {
            let (name, star) = (
                self.as_written(var),
                matches!(self.program[var].shape, Shape::Unique(_)).then(|| quote!(*)),
            );
            quote!(ref #given if false && { let _ = (#given, &mut #star #name); true } => #never(),)
        });
        arms.collect()
    }

    /// The future that reports the macro's value.
    fn report(self, handover: &Handover) -> TokenStream {
        let [exit, given, never, it] = self.words(["exit", "given", "never", "it"]);
        match handover.lends {
            true => quote!(#exit.lend(#given, |#it| (#never(), #it).1)),
            false => quote!(#exit.value(#given)),
        }
    }

    /// Does not compile if the macro has declared a new variable under the name of a live one, as
    /// `counter!(hits)` might: a borrow of that one could not leave the block.
    fn same_variables(self, handover: &Handover) -> TokenStream {
        let (unchanged, names) = (
            self.word("unchanged"),
            handover.live.iter().map(|&var| self.as_written(var)),
        );
        let borrows = names.fold(
            quote!(()),
            |others, name| quote!((#unchanged(&#name), #others)),
        );
        quote!(if false { break 'ended #borrows; })
    }

    /// Stands in for the loops around the macro. Gives the number of the jump that it makes.
    fn jumps(self, unknown: &Unknown, run: TokenStream) -> TokenStream {
        let again = self.word("again");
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
}

/// Whether the macro may hide a `return Err(Box::new(error))`, which needs the function's type to
/// coerce to. Another crate's macro cannot know that type.
fn may_coerce(unknown: &Unknown) -> bool {
    let path = &unknown.call.path.segments;
    let mut returns = false;
    syntax::each_ident(unknown.call.tokens.clone(), &mut |word| {
        returns |= word == "return"
    });
    returns || path.len() == 1 || syntax::lists("crate self super", &path[0].ident.to_string())
}
