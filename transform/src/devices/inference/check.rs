//! Takes the types of those variables out of the check, and compares them with their slots'.
//!
//! Each copy of a closure has a type of its own, so a type that holds one cannot be compared. A
//! second copy of the check tells those apart: any other type comes out the same in both.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Stmt, ext::IdentExt};

use crate::emit::{check::lifted::Lifted, output, output::Body};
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
    /// `Same { ty: Type::of(&best), ..best_type }`, where the variable is declared.
    pub fn type_of(&mut self, var: Var) -> Option<Stmt> {
        self.plan.proofs.compared.binary_search(&var).ok()?;
        let [same, ty, never] = self.plan.words(["Same", "Type", "never"]);
        let (local, name) = (self.local(var), name(self.plan, var, "type"));
        let same = quote!(#same { ty: #ty::of(&#local), ..#name });
        Some(self.own(syntax::verbatim(quote!(if false { #never(); _ = #same; }))))
    }
}

/// The `check` with the questions around it. `copy` is the lifted function.
pub fn compared(plan: &Plan, check: TokenStream, copy: &TokenStream) -> TokenStream {
    if plan.proofs.compared.is_empty() {
        return check;
    }
    let vars = || plan.proofs.compared.iter().copied();
    let names = |ending| Vec::from_iter(vars().map(|var| name(plan, var, ending)));
    let (types, mut others, mut again) = (names("type"), names("type"), None);
    let [same, call, frame] = plan.words(["Same", "call", "frame"]);
    let ([first, second], silence) = (NOTES.map(doc), plan.silence());
    let unknown = vec![quote!(#same::UNKNOWN); types.len()];
    let unknown = quote!(let (#(#types,)*) = (#(#unknown,)*););
    if has_own_types(&plan.function) {
        let returns = (plan.proofs.has_own_results).then(|| output::returns(plan, &[Body::Lifted]));
        let block = quote!({ #unknown #returns _ = #copy; (#(#types,)*) });
        others = names("again");
        again = Some(quote!(#second let (#(#others,)*) = #block;));
    }
    let tests = vars().zip(&types).zip(&others).map(|((var, ty), other)| {
        let (slot, span) = (plan.slot(var), plan[var].ident.span());
        syntax::located(quote!(#ty.and(&#other).kept_in(&#slot);), span)
    });
    quote!(#first #silence #unknown #check #silence { #again let #frame = #call.frame(); #(#tests)* })
}
