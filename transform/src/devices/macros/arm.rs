//! Runs an unknown macro in an `async` block of its own.
//!
//! The block takes each variable that the macro names out of the frame, under that name, and puts
//! it back when the macro has ended.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Expr, parse_quote};

use super::plan::{Handing, Handover};
use crate::emit::machine::rewrite::{Access, Rewriter};
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::ir::marker::Unknown;
use crate::ir::{Role, Use, Var};
use crate::plan::Plan;
use crate::syntax;

const GUARD: [&str; 2] = [
    "The `match` guard lends the macro a variable where it lies. `exit` hands out the macro's value",
    "and then waits for ever, which keeps its temporaries alive. So neither arm of that `match` runs.",
];

const YOUNGER: &str =
    "If the macro returns or is cancelled, this drops younger variables before what the block has.";

const JUMPS: &str = "A `loop` that runs once stands in for yours: the macro's `break` is jump 0, and its `continue` jump 1.";

/// The statement that puts the macro's block in the slot of `running`.
pub fn run(plan: &Plan, running: Var, unknown: &Unknown) -> TokenStream {
    let handover = &plan.handovers[&running];
    let block = Block {
        plan,
        unknown,
        handover,
    };
    let body = block.steps_from(0, block.call(plan[running].is_extended));
    let typed = may_coerce(unknown).then(|| Body::Machine.typed(plan));
    let (slot, exit, name) = (plan.slot(running), plan.word("exit"), unknown.name());
    // With no value, these hide the arm's variables, which the block would outlive.
    let unseen = &unknown.unseen;
    let block = quote!(|#exit| async move { #(let #unseen: [(); 0];)* #typed #body });
    let note = syntax::doc(&format!(
        "Read this as `{name}!(..)`. It may await, return or jump, so it runs in a block of its own."
    ));
    let guard = handover
        .those(Handing::Read)
        .next()
        .map(|_| TokenStream::from_iter(GUARD.map(syntax::doc)));
    match &Vec::from_iter(handover.leftovers.iter().map(|&var| plan.slot(var)))[..] {
        [] => quote!(#note #guard #slot.run(#block);),
        slots => quote!(#note #guard #slot.run_with([#(#slots.leftover()),*], #block);),
    }
}

/// Runs the macro on, and binds `pat` to how it has ended, unless it has returned.
pub fn resume(plan: &Plan, running: Var, unknown: &Unknown, pat: &TokenStream) -> TokenStream {
    let [has_returned, done, result] = plan.words(["Returned", "Done", "result"]);
    let [suspended, continuation] = plan.words(["Suspended", "continuation"]);
    let (slot, suspension) = (plan.slot(running), plan.suspension());
    let requoted = (unknown.quotes_self && plan.returning.is_result()).then(|| {
        let [requoted, never, this] = plan.words(["requoted", "never", "this"]);
        let (this, path, krate) = (this.to_string(), &unknown.call.path, &plan.options.krate);
        let again = quote!({ #path!(false, "{}", #requoted(&#result, #this)); #never() });
        quote!(#done(#has_returned(#krate::machine::Err(#result))) => #again)
    });
    if requoted.is_none() && syn::parse2::<syn::Ident>(pat.clone()).is_ok() {
        return quote! {
            let #done(#pat) = #slot.resume(#continuation) else { #suspension };
            /// The macro has ended. It may have done so by a `return`.
            if let #has_returned(#result) = #pat { return #result; }
        };
    }
    quote! {
        let #pat = match #slot.resume(#continuation) {
            #suspended => #suspension,
            #requoted
            #done(#has_returned(#result)) => return #result,
            #done(#result) => #result,
        };
    }
}

struct Block<'a> {
    plan: &'a Plan,
    unknown: &'a Unknown,
    handover: &'a Handover,
}

impl Block<'_> {
    /// The macro, and the report of how it has ended. A `let` that it `is_extended` by keeps its
    /// temporaries.
    fn call(&self, is_extended: bool) -> TokenStream {
        let Block {
            plan,
            unknown,
            handover,
        } = *self;
        let [exit, given, ended, never, it] = plan.words(["exit", "given", "Ended", "never", "it"]);
        let (call, saves) = (typed_call(plan, unknown, is_extended), self.saves());
        let label = plan.block_label("ended");
        let leave = (!unknown.loops.is_empty()).then(|| quote!(break #label;));
        let is_simple = saves.is_empty() && !handover.lends;
        let hand_out = match handover.lends {
            true => quote!(#exit.lend(#given, |#it| (#never(), #it).1).await),
            false => quote!(#exit.value(#given).await),
        };
        let report = quote!(#saves #hand_out; #leave);
        let mut run = if unknown.statement {
            let slots = unknown.declares.iter().map(|&var| plan.slot(var));
            let names = Vec::from_iter(unknown.declares.iter().map(|&var| self.name(var)));
            // Nothing shows which of them it declares first, and so which is dropped last.
            let pairs = (0..names.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let pairs = pairs.map(|(a, b)| [&names[a], &names[b]].map(|it| parse_quote!(&#it)));
            let orders = pairs.map(|pair| plan.helper("any_order", pair));
            quote!(#call; #(#orders;)* #saves #(#slots.save(#names);)* #exit.value(()).await; #leave)
        } else if is_extended {
            let expected = unknown.expected.iter();
            quote!({ let #given #(: #expected)* = #call; #report })
        } else if !is_simple {
            quote!(match #call { #given => { #report } })
        } else if unknown.loops.is_empty() && handover.leftovers.is_empty() {
            return quote!(#exit.done(#call).await);
        } else {
            quote!(#exit.value(#call).await; #leave)
        };
        if !unknown.loops.is_empty() {
            // To rustc, the macro may run twice in those loops. So each round gets its own `&mut`.
            let unique = handover
                .those(Handing::Copy)
                .filter(|&var| self.is_copied_late(var));
            let copies = unique.map(|var| self.copy(var));
            let jump = self.jumps(quote!(#(#copies)* #run));
            let (note, report) = (
                syntax::doc(JUMPS),
                quote!(#exit.with(#ended::Jump(#given)).await),
            );
            run = quote!(#note let #given = #jump; #saves #report;);
        }
        let end = self.after_scope(handover.leftovers.len());
        match () {
            () if !unknown.loops.is_empty() => quote!(#label: { #run } #end),
            () if unknown.statement => quote!({ #run } #end),
            () => quote!(#run #end),
        }
    }

    fn copy(&self, var: Var) -> TokenStream {
        let (name, copy) = (self.name(var), self.plan.copy(var));
        quote!(let #name = #copy;)
    }

    fn is_copied_late(&self, var: Var) -> bool {
        let is_alone = self.unknown.definitions.is_empty();
        is_alone && !self.unknown.loops.is_empty() && !self.plan[var].shape.is_copy()
    }

    /// The name that the macro's tokens have for a variable.
    fn name(&self, var: Var) -> TokenStream {
        self.plan.without_self(&self.plan[var].ident)
    }

    /// The steps before the macro from this position on, with the code that is `inside` their
    /// scope.
    fn steps_from(&self, position: usize, inside: TokenStream) -> TokenStream {
        let (
            plan,
            Handover {
                steps, definitions, ..
            },
        ) = (self.plan, self.handover);
        let here = self.unknown.definitions.iter().zip(definitions);
        let here = here.filter(|(_, at)| **at == position);
        let here = here.map(|(it, _)| plan.without_self(&it.item));
        let rest = match steps.get(position) {
            Some((Handing::Guard, _)) => {
                let (guards, rest) = (
                    self.guards_at(position),
                    self.steps_from(position + 1, inside),
                );
                quote!(#guards #rest)
            }
            Some(&(way, var)) => self.step(way, var, self.steps_from(position + 1, inside)),
            None => inside,
        };
        quote!(#(#here)* #rest)
    }

    /// The guards that follow each other from this position on, if it has the first of them.
    fn run_of_guards(&self, position: usize) -> Vec<Var> {
        let (steps, is_guard) = (&self.handover.steps, |it: &&(Handing, Var)| {
            it.0 == Handing::Guard
        });
        let is_first = steps[..position].last().filter(is_guard).is_none();
        let run = steps[position..]
            .iter()
            .take_while(is_guard)
            .filter(|_| is_first);
        run.map(|it| it.1).collect()
    }

    /// `let a_scope = (frame.b.scope(), frame.a.scope());`
    fn guards_at(&self, position: usize) -> Option<TokenStream> {
        let vars = self.run_of_guards(position);
        let (name, note) = (self.plan.naming.guard(*vars.first()?), syntax::doc(YOUNGER));
        Some(
            match &Vec::from_iter(vars.iter().rev().map(|&it| self.plan.slot(it)))[..] {
                [slot] => quote!(#note let #name = #slot.scope();),
                slots => quote!(#note let #name = (#(#slots.scope()),*);),
            },
        )
    }

    fn step(&self, way: Handing, var: Var, inside: TokenStream) -> TokenStream {
        let (plan, never) = (self.plan, self.plan.word("never"));
        let (name, slot) = (self.name(var), plan.slot(var));
        match way {
            Handing::Guard => inside,
            Handing::Copy if self.is_copied_late(var) => inside,
            Handing::Copy => TokenStream::from_iter([self.copy(var), inside]),
            Handing::Alias => quote!(let #name = #slot.alias(); #inside),
            // In a guard, a binding is the matched place itself.
            Handing::Read => {
                let is_short = matches!(syn::parse2(inside.clone()), Ok(Expr::Await(_)));
                let guard = if is_short {
                    inside
                } else {
                    quote!({ #inside })
                };
                let place = match self.handover.whole.contains(&var) {
                    _ if plan[var].role == Role::View => quote!(binding),
                    true => quote!(pointer),
                    false => quote!(in_place),
                };
                quote!(match *#slot.#place() { #name if #guard => #never(), _ => #never() })
            }
            Handing::Fill => {
                let written = plan[var].written_type.iter();
                quote!(let mut #name #(: #written)*; #inside)
            }
            Handing::Take => {
                let scope = quote!(let mut #name = #slot.take(); #inside);
                let Some(older @ 1..) = self.handover.leftovers.iter().position(|&it| it == var)
                else {
                    return scope;
                };
                let label = plan.block_label(&format!("leftover{older}"));
                let end = self.after_scope(older);
                quote!(#label: { #scope } #end)
            }
        }
    }

    /// What follows a scope in the block, while `left` leftovers are still in scope there.
    ///
    /// `{ let a; 'leftover1: { let b; ..; pause().await; break 'leftover1 } stay().await
    /// }` drops `b` when it is polled again, and `a` when it is dropped.
    fn after_scope(&self, left: usize) -> TokenStream {
        let [stay, pause] = self.plan.words(["stay", "pause"]);
        if left < 2 {
            return quote!(#stay().await);
        }
        let label = self.plan.block_label(&format!("leftover{}", left - 1));
        quote!(#pause().await; break #label)
    }

    /// Puts back what the block has taken out of the frame.
    fn saves(&self) -> TokenStream {
        let (plan, forget) = (self.plan, self.plan.word("forget"));
        let each = self
            .handover
            .steps
            .iter()
            .enumerate()
            .map(|(position, &(way, var))| {
                let (name, slot) = (self.name(var), plan.slot(var));
                match way {
                    Handing::Guard => {
                        let guard = self
                            .run_of_guards(position)
                            .into_iter()
                            .take(1)
                            .map(|it| plan.naming.guard(it));
                        quote!(#(#forget(#guard);)*)
                    }
                    _ if self.handover.saved.contains(&var) => quote!(#slot.save(#name);),
                    _ => quote!(),
                }
            });
        each.collect()
    }

    /// Stands in for the loops around the macro. Gives the number of the jump that it makes.
    fn jumps(&self, mut run: TokenStream) -> TokenStream {
        let (again, jump) = (self.plan.word("again"), self.plan.block_label("jump"));
        for (index, exit) in self.unknown.loops.iter().enumerate().rev() {
            let [left, continued] = [2 * index, 2 * index + 1].map(Literal::usize_unsuffixed);
            let label = exit.label.iter();
            let round = quote!(if #again { break #jump #continued; } #again = true; #run);
            run = quote! {
                let mut #again = false;
                let () = #(#label:)* loop { #round };
                break #jump #left;
            };
        }
        quote!(#jump: { #run })
    }
}

/// Whether the macro may hide a `return Err(Box::new(error))`, which needs the function's type to
/// coerce to. Another crate's macro cannot know that type.
fn may_coerce(Unknown { call, .. }: &Unknown) -> bool {
    let (path, returns) = (
        &call.path.segments,
        syntax::has_word(&call.tokens, "return"),
    );
    returns || path.len() == 1 || syntax::lists("crate self super", &path[0].ident.to_string())
}

impl Rewriter<'_> {
    /// The value of a macro that has ended, or the jump that it made.
    pub fn outcome(&mut self, unknown: &Unknown, arguments: Vec<Expr>) -> Expr {
        let [ended, given, never] = self.plan.words(["Ended", "given", "never"]);
        let mut jumps = self.all_rewritten(arguments);
        let result = jumps.remove(0);
        if unknown.loops.is_empty() {
            return parse_quote!(#result.value());
        }
        let value = match unknown.statement {
            true => quote!(()),
            false => quote!(#given),
        };
        let mut arms = vec![parse_quote!(#ended::Value(#value) => #value,)];
        for (number, jump) in (0..).map(Literal::usize_unsuffixed).zip(jumps) {
            arms.push(syntax::arm(parse_quote!(#ended::Jump(#number)), None, jump));
        }
        arms.push(parse_quote!(_ => #never(),));
        syntax::choice(result, arms)
    }

    /// In a closure a macro cannot suspend the function. It reads a variable of the frame where
    /// that lies.
    pub fn macro_in_closure(&mut self, unknown: &Unknown, arguments: &[Expr]) -> Expr {
        let (plan, mut places) = (self.plan, Vec::new());
        for (argument, Use { var, .. }) in
            arguments.iter().filter_map(|it| Some((it, Use::of(it)?)))
        {
            let (name, is_direct) = (&plan[var].ident, self.access(var) == Access::Direct);
            if !is_direct || plan.is_renamed(var) {
                // With `match list { name => .. }`, the closure would take `list` and not borrow
                // it.
                let borrowed = is_direct.then(|| quote!(*&));
                let place = self.rewritten(argument.clone());
                places.push((plan.without_self(name), quote!(#borrowed #place)));
            }
        }
        if places.is_empty() {
            return with_definitions(plan, unknown);
        }
        self.reading(
            places,
            &definitions(plan, unknown),
            &plan.without_self(&unknown.call),
        )
    }
}

/// The macro, with the type that is expected of it. If a `let` has it directly, that says the type.
pub(super) fn typed_call(plan: &Plan, unknown: &Unknown, is_extended: bool) -> TokenStream {
    let (call, moved) = (plan.without_self(&unknown.call), plan.word("moved"));
    match &unknown.expected {
        Some(ty) if !is_extended => quote!(#moved::<#ty>(#call)),
        _ => call,
    }
}

fn definitions(plan: &Plan, unknown: &Unknown) -> TokenStream {
    let items = unknown.definitions.iter().map(|it| &it.item);
    plan.without_self(&quote!(#(#items)*))
}

/// The macro as an expression, with the `macro_rules!` of the function that it may need.
pub(super) fn with_definitions(plan: &Plan, unknown: &Unknown) -> Expr {
    let (call, definitions) = (plan.without_self(&unknown.call), definitions(plan, unknown));
    match definitions.is_empty() {
        true => parse_quote!(#call),
        false => Expr::Verbatim(quote!(({ #definitions (#call) }))),
    }
}
