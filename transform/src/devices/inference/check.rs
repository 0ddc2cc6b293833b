//! Takes the types of those variables out of a copy of the function, and gives them to their slots.
//!
//! Each copy of a closure has a type of its own, so a type that holds one cannot be handed on. A
//! second copy tells those apart: any other type comes out the same in both.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Stmt, ext::IdentExt, parse_quote};

use crate::emit::check::lifted::{Lifted, Purpose};
use crate::emit::output::{self, Body};
use crate::ir::{Role, Var};
use crate::plan::Plan;
use crate::syntax::{self, doc};

const NOTES: [&str; 2] = [
    "Never runs: skip it. rustc reads this before the arms, to infer types in the order of the source.",
    "A type that is another in this second copy holds a closure, and is left to the arms.",
];

/// `best_type`, or `best_again` for the second copy.
fn name(plan: &Plan, var: Var, ending: &str) -> Ident {
    let kind = if plan[var].role == Role::Future {
        "_output"
    } else {
        ""
    };
    plan.word(&format!(
        "{}{kind}_{ending}",
        plan.naming.field(var).unraw()
    ))
}

impl Lifted<'_> {
    /// `Same { ty: Type::of(&best), ..best_type }`, where the variable is declared.
    pub fn type_of(&self, var: Var) -> Option<Stmt> {
        (self.purpose == Purpose::Types && self.plan.proofs.typed.contains(&var)).then_some(())?;
        let [same, ty] = self.plan.words(["Same", "Type"]);
        let (local, name) = (self.local(var), name(self.plan, var, "type"));
        let same = quote!(#same { ty: #ty::of(&#local), ..#name });
        Some(syntax::verbatim(quote!(_ = #same;)))
    }

    /// The same for the output of the future that goes in this slot.
    pub fn typed_future(&self, slot: Var, future: Expr) -> Expr {
        if self.asks() || !self.plan.proofs.typed.contains(&slot) {
            return future;
        }
        let ([same, ty], name) = (
            self.plan.words(["Same", "Type"]),
            name(self.plan, slot, "type"),
        );
        syntax::fill(
            parse_quote!((#same { ty: #ty::UNKNOWN, ..#name }).awaited(_)),
            [future],
        )
    }
}

/// The code that tells rustc those types, if there are any.
pub fn types(plan: &Plan) -> Option<TokenStream> {
    let vars = || plan.proofs.typed.iter().copied();
    let names = |ending| Vec::from_iter(vars().map(|var| name(plan, var, ending)));
    let (mut types, has_own) = (names("type"), plan.program.has_own_types);
    // So is the type behind an `impl Trait`, which each copy of such a body infers for itself.
    let result = |name| plan.program.has_own_results.then(|| plan.word(name));
    types.extend(result("returned_type"));
    types.first()?;
    let [same, call, frame, never] = plan.words(["Same", "call", "frame", "never"]);
    let (copy, [purpose, second]) = (Lifted::function(plan, Purpose::Types).0, NOTES.map(doc));
    let unknown = vec![quote!(#same::UNKNOWN); types.len()];
    let returns = (plan.program.has_own_results).then(|| output::returns(plan, &[Body::Lifted]));
    let (own, machine) = (Body::Lifted.returns(plan), Body::Machine.returns(plan));
    let noted = result("returned_type").map(|it| quote!(_ = #same { ty: #own, ..#it };));
    let read = quote!(let (#(#types,)*) = (#(#unknown,)*); #returns #noted _ = #copy;);
    let mut others = names(if has_own { "again" } else { "type" });
    others.extend(result("returned_again"));
    let given = result("returned_type")
        .zip(others.last())
        .map(|(ty, other)| quote!(#ty.and(&#other).given_as(#machine);));
    let again = has_own.then(|| quote!(#second let (#(#others,)*) = { #read (#(#types,)*) };));
    let told = vars().zip(&types).zip(&others).map(|((var, ty), other)| {
        let (slot, span) = (plan.slot(var), plan[var].ident.span());
        let told = match plan[var].role {
            Role::Future => quote!(#ty.and(&#other).awaited_in(unsafe { &#slot });),
            _ => quote!(#ty.and(&#other).kept_in(&#slot);),
        };
        syntax::located(told, span)
    });
    let wait = vars()
        .any(|it| plan[it].role == Role::Future)
        .then(|| plan.wait())
        .into_iter();
    let frame = quote!(let #frame = #call.frame(); #(let #wait = #call.wait();)*);
    Some(quote!(if false { #purpose #never(); #read #again #frame #(#told)* #given }))
}
