//! The machine: the call that puts the frame on the heap, and the `match` that resumes it.

mod arm;
mod markers;
mod result;
pub mod rewrite;

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::output::Body;
use super::{declarations, traced};
use crate::devices::{inference, inspection, parts};
use crate::ir::Var;
use crate::plan::{Plan, Returning};
use crate::syntax::doc;

const HOW: [&str; 3] = [
    "Each `Future::poll` of this call runs the closure. An arm runs from its label, and gives the next.",
    "`resume` polls the awaited future, pinned in the frame, with the waker that `continuation` has.",
    "`Suspended` is `Poll::Pending`, and `Done` is `Poll::Ready`.",
];

const LAST_CALLS: [&str; 3] = [
    "Does a variable's last method call take `self`? Only its type can tell, so an arm has the call",
    "both ways: read that `if` as one call. rustc infers the answer as the type of each of these.",
    "`by_value()` and `by_reference()` do nothing, but tell rustc to skip the branch that cannot run.",
];

const END: [&str; 3] = [
    "The machine ends here, and so can a first reading. The rest is for inspection and for rustc.",
    "The table: each label with its line, and why each variable crosses which of them, counted from 0.",
    "rustc takes off one `&` after another, until it finds a `listed` that fits the variable's type.",
];

/// The statements that put the call together: its types, its arms, its table and its replays.
pub fn machine(plan: &Plan) -> TokenStream {
    let [call, code, last_call] = plan.words(["call", "code", "LastCall"]);
    let (types, start) = (declarations::types(plan), plan.label_path(0));
    let (returns, unit_call) = (Body::Machine.returns(plan), plan.word("unit_call"));
    let function = match plan.proofs.returns_nothing {
        true => quote!(#unit_call),
        false => quote!(#returns.call),
    };
    let note = doc("Puts the call together. The last lines save its arguments and return it.");
    let questions = plan.last_calls.values().map(|call| &call.name);
    let about = (questions.len() > 0).then(|| TokenStream::from_iter(LAST_CALLS.map(doc)));
    let (typed, arms) = (argument_types(plan), arms(plan));
    let (table, replays) = (inspection::table::table(plan), parts::replay::replays(plan));
    let erased = BTreeSet::from_iter(plan.captures.all().filter_map(|it| it.erased.as_ref()));
    let (erased, ty, end) = (erased.into_iter(), plan.word("Type"), END.map(doc));
    quote! {
        #note let #call = #function::<#types, _, _>(#start);
        let mut #code = #call.code();
        #typed #(let #erased = #ty::UNKNOWN;)* #about #(let #questions = #last_call::UNKNOWN;)*
        #arms #(#end)* #code.table(#table); #replays
    }
}

fn arguments(plan: &Plan) -> impl Iterator<Item = Var> {
    plan.crossings[0].kept.iter().map(|kept| kept.var)
}

/// rustc must know these before it reads the arms.
fn argument_types(plan: &Plan) -> Option<TokenStream> {
    let untyped = arguments(plan).filter(|&var| plan.printable_type(var).is_none());
    let (slots, names): (Vec<_>, Vec<_>) =
        untyped.map(|it| (plan.slot(it), &plan[it].ident)).unzip();
    let note = doc("Only tells rustc the types of the arguments' slots.");
    let (allow, [call, frame]) = (allow_underscore(plan), plan.words(["call", "frame"]));
    let told = quote!(let #frame = #call.frame(); #(#slots.is_for(&#names);)*);
    (!slots.is_empty()).then(|| quote!(#note #allow if false { #told }))
}

/// `code.arms(|label, frame, wait, continuation| ..);`
fn arms(plan: &Plan) -> TokenStream {
    let [code, label, frame, continuation] = plan.words(["code", "label", "frame", "continuation"]);
    let (mut notes, mut method) = (HOW.map(doc).to_vec(), quote!(arms));
    if let Returning::Inside { variant } = plan.returning {
        let variant = variant.unwrap_or("Ok` or `Some");
        let note = format!(
            "Both stand inside `{variant}` here, so that `?` can return the other variant."
        );
        notes.push(doc(&note));
        method = quote!(try_arms);
    }
    let arms = Vec::from_iter((0..plan.labels.len()).map(|label| arm::arm(plan, label)));
    let (silence, wait, types) = (plan.silence(), plan.wait(), inference::check::types(plan));
    let never = plan.word("never");
    let statement = |body: TokenStream| {
        let closure = quote!(move |#label, #frame, #wait, #continuation| #body);
        let Some(types) = types else {
            return quote!(#(#notes)* #silence #code.#method(#closure););
        };
        let note = doc("Only tells rustc the signature of the closure below.");
        let signature = quote!(#note #silence if false { #code.#method(#never()); });
        quote!(#signature #(#notes)* #silence #code.typed_arms(#closure, #types);)
    };
    match plan.options.is_traced {
        true => traced::arms(plan, &arms, statement),
        false => statement(quote!(unsafe { loop { *#label = match *#label { #(#arms)* } } })),
    }
}

/// Puts the frame on the heap, saves the arguments in it, and gives the coroutine.
pub fn started(plan: &Plan) -> TokenStream {
    let [call, code, frame] = plan.words(["call", "code", "frame"]);
    let ([coroutine, clear], allow) = (plan.words(["coroutine", "clear"]), allow_underscore(plan));
    let slots = Vec::from_iter(arguments(plan).map(|var| plan.slot(var)));
    let owned = arguments(plan).filter(|&var| !plan[var].shape.is_reference());
    let (mut note, mut unpolled) = (quote!(), quote!(|_| ()));
    if owned.count() > 1 {
        note = doc("A future that is never polled drops its arguments first to last.");
        unpolled = quote!(|#frame| #clear([#(&#slots),*]));
    }
    let start = quote!(#call.start(#code, #unpolled));
    let names = arguments(plan).map(|var| &plan[var].ident);
    let allow = std::iter::repeat(allow);
    let saves = quote!(#(#allow #slots.save(#names);)*);
    match slots.is_empty() {
        true => quote!(unsafe { #start.0 }),
        false => {
            quote!(unsafe { #note let (#coroutine, #frame) = #start; #saves #coroutine })
        }
    }
}

fn allow_underscore(plan: &Plan) -> Option<TokenStream> {
    let is_needed = arguments(plan).any(|var| plan[var].ident.to_string().starts_with('_'));
    is_needed.then(|| quote!(#[allow(clippy::used_underscore_binding)]))
}
