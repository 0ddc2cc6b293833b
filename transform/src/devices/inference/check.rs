//! Takes the types of those variables out of the check, and compares them with their slots'.
//!
//! Each copy of a closure has a type of its own, so a type that holds one cannot be compared. A
//! second copy of the check tells those apart: any other type comes out the same in both.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, ext::IdentExt};

use crate::emit::{check::lifted::Lifted, output};
use crate::ir::Var;
use crate::plan::{Plan, returning::has_own_types};
use crate::syntax::{self, doc};

const NOTES: [&str; 2] = [
    "The arms have some branches in another order. rustc must still infer the same types for these.",
    "A type that is another in this second copy holds a closure, and is not compared.",
];

/// `best_type`, or `best_again` for the second copy.
fn name(plan: &Plan, var: Var, ending: &str) -> Ident {
    plan.word(&format!("{}_{ending}", plan.naming.field(var).unraw()))
}

impl Lifted<'_> {
    /// `Same { ty: Type::of(&best), ..best_type }`, for each variable that is named at this label.
    pub fn types_at(&mut self, label: usize) -> Option<TokenStream> {
        let (plan, [same, ty, never]) = (self.plan, self.plan.words(["Same", "Type", "never"]));
        let vars = plan.proofs.compared.iter().filter(|it| *it.1 == label);
        let each = Vec::from_iter(vars.map(|(&var, _)| {
            let (borrow, name) = (self.borrow(var, label), name(plan, var, "type"));
            quote!(_ = #same { ty: #ty::of(#borrow), ..#name };)
        }));
        (!each.is_empty()).then(|| quote!(if false { #never(); #(#each)* }))
    }
}

/// What stands before the check and after it. `copy` is its `async` block.
pub fn around(plan: &Plan, copy: &TokenStream) -> Option<[TokenStream; 2]> {
    let vars = || plan.proofs.compared.keys().copied();
    let has_closures = vars().next().map(|_| has_own_types(&plan.function))?;
    let [types, others] = ["type", if has_closures { "again" } else { "type" }]
        .map(|ending| Vec::from_iter(vars().map(|var| name(plan, var, ending))));
    let [same, never, call, frame] = plan.words(["Same", "never", "call", "frame"]);
    let ([first, second], silence) = (NOTES.map(doc), plan.silence());
    let returns = (plan.proofs.has_own_results).then(|| output::returns(plan, true));
    let again = has_closures.then(|| {
        let names = quote!(#(#silence let #others = #same::UNKNOWN;)*);
        quote!(#second #names #silence if false { #(let #types = #others;)* #returns _ = #copy; #never() })
    });
    let tests = vars().zip(&types).zip(&others).map(|((var, ty), other)| {
        let slot = plan.slot(var);
        syntax::located(
            quote!(#ty.and(&#other).is_kept_in(&#slot);),
            plan[var].ident.span(),
        )
    });
    Some([
        quote!(#first #(#silence let #types = #same::UNKNOWN;)* #again),
        quote!(#silence { let #frame = #call.frame(); #(#tests)* }),
    ])
}
