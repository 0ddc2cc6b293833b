//! The table by which a machine describes itself to inspection. `unawait::machine` reads its rows.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ext::IdentExt, visit::Visit};

use super::plan::{Hidden, Sight};
use crate::guess::shape::has_no_lifetime;
use crate::ir::Var;
use crate::plan::{Crossing, Plan};
use crate::syntax::{has_word, line};

/// Labels in a row that a variable crosses in the same way.
struct Run<'a> {
    like: (&'a Crossing, &'a Sight),
    first: usize,
    last: usize,
}

pub fn table(plan: &Plan) -> TokenStream {
    let [label, frame] = plan.words(["label", "frame"]);
    // None of the user's code stands in the table, so only an item could be in the way.
    let rows = match plan.program.names.is_free("rows") {
        true => plan.word("rows"),
        false => format_ident!("rows"),
    };
    let labels = plan.labels.iter().enumerate();
    let labels = Vec::from_iter(labels.map(|(index, it)| match is_passed(plan, index) {
        true => format!("({} {})", it.name, line(it.span)),
        false => format!("{} {}", it.name, line(it.span)),
    }));
    let (function, runs) = (plan.function.item.sig.ident.unraw(), runs(plan));
    let labels = format!("{function}: {}", labels.join(", "));
    let variables = Vec::from_iter(plan.fields().rev().map(|var| {
        let [lent, taken] = [false, true].map(|is_taken| row(plan, var, &runs[var.0], is_taken));
        let calls = Vec::from_iter(plan.last_calls_on(var));
        let row = match lent == taken || calls.is_empty() {
            true => quote!(#lent),
            false => quote!(if #(#calls.takes_self())||* { #taken } else { #lent }),
        };
        let slot = plan.slot(var);
        let check = plan.guesses_no_drop(var).then(|| quote!(.no_drop()));
        let asked = ask(plan, var, quote!(#slot #check), "listed");
        quote!(*#rows.of(#asked) = #row;)
    }));
    let frame = variables.first().map_or(quote!(_), |_| quote!(#frame));
    quote!(move |#label, #frame, #rows| { *#rows.labels(#label as usize) = #labels; #(#variables)* })
}

/// `(&&slot).question()`, with a `&` for each answer that the question has.
pub fn ask(plan: &Plan, var: Var, slot: TokenStream, question: &str) -> TokenStream {
    struct Objects<'a>(Vec<&'a syn::TypeTraitObject>);
    impl<'a> Visit<'a> for Objects<'a> {
        fn visit_type_trait_object(&mut self, object: &'a syn::TypeTraitObject) {
            self.0.push(object);
        }
    }
    // The object of an argument's `Box<dyn Shape>` is `'static`, so any `Debug` fits it.
    let may_borrow = |ty: &&syn::Type| !plan[var].in_scope_at(0) || !has_no_lifetime(ty);
    let (mut objects, written) = (Objects(Vec::new()), plan[var].written_type.iter());
    (written
        .filter(may_borrow)
        .filter(|ty| !has_word(ty, "impl")))
    .for_each(|ty| objects.visit_type(ty));
    let ty = plan.word("Type");
    let object = objects.0.first().map(|it| &it.bounds);
    let object =
        object.map(|bounds| quote!(#ty::<&(dyn ::core::marker::Unpin + #bounds)>::UNKNOWN));
    let slot = object.map_or(slot.clone(), |it| quote!(#it.if_printable(&#slot)));
    let references = match question {
        _ if plan.proofs.adapters.contains(&var) => quote!(&&),
        "listed" => quote!(&&&&&&&&&),
        "if_shared" => quote!(&&&&&),
        _ => quote!(&&),
    };
    let question = format_ident!("{question}");
    quote!((#references #slot).#question())
}

/// If the variable `is_taken`, one of its last calls consumes it.
fn row(plan: &Plan, var: Var, runs: &[Run], is_taken: bool) -> String {
    let mut row = plan.naming.shown(&plan.program, var);
    let field = plan.naming.field(var).unraw();
    if field != row {
        row += &format!(" as {field}");
    }
    for (index, &Run { like, first, last }) in runs.iter().enumerate() {
        let ((kept, sight), separator) = (like, if index == 0 { ':' } else { ',' });
        row += &format!("{separator} {} {first}", kept.reason);
        row.extend((last > first).then(|| format!("-{last}")));
        let is_moved = is_taken && sight.follows_last_call;
        row.extend(is_moved.then_some(" moved"));
        for (hidden, unless) in sight.doubts.iter().filter(|_| !is_moved) {
            row += match hidden {
                Hidden::Moved => " moved",
                Hidden::Lent => " lent",
                Hidden::Stale => " stale",
            };
            if let Some((var, kind)) = unless.question() {
                row += &format!("-unless-{kind}:{}", plan.naming.field(var).unraw());
            }
        }
        row.extend(kept.is_awaited.then_some(" awaited"));
    }
    row
}

/// The machine never stops at this label, so nothing is shown there, whatever a row says.
fn is_passed(plan: &Plan, label: usize) -> bool {
    !plan.options.is_traced && label > 0 && !plan.labels[label].kind.is_suspension_point()
}

/// By variable.
fn runs(plan: &Plan) -> Vec<Vec<Run<'_>>> {
    let mut runs: Vec<Vec<Run>> = plan.program.vars().map(|_| Vec::new()).collect();
    for (label, crossings) in plan.crossings.iter().enumerate() {
        for like @ (kept, sight) in crossings.kept.iter().zip(&plan.sights[label]) {
            let is_alike = |(other, seen): (&Crossing, &Sight)| {
                other.is_awaited == kept.is_awaited
                    && (&seen.doubts, seen.follows_last_call)
                        == (&sight.doubts, sight.follows_last_call)
            };
            let goes_on =
                |run: &&mut Run| run.last + 1 == label && run.like.0.reason == kept.reason;
            let (all, first, last) = (&mut runs[kept.var.0], label, label);
            match all.last_mut().filter(goes_on) {
                Some(run) if (run.first..label).all(|it| is_passed(plan, it)) => {
                    (run.last, run.like) = (last, like)
                }
                Some(run) if is_alike(run.like) || is_passed(plan, label) => run.last = last,
                _ => all.push(Run { like, first, last }),
            }
        }
    }
    runs
}
