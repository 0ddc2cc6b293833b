//! The ways out of the arms: `Done` and `Suspended`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Expr;

use crate::emit::output::Body;
use crate::plan::returning::variant_of;
use crate::plan::{Plan, Returning};
use crate::syntax;

impl Plan {
    /// `return Suspended`
    pub fn suspension(&self) -> TokenStream {
        let ([suspended, machine], krate) =
            (self.words(["Suspended", "machine"]), &self.options.krate);
        let Returning::Inside { variant } = self.returning else {
            return quote!(return #suspended);
        };
        let returns = Body::Machine.returns(self);
        // The user's `Ok` may be a function, as anyhow's is.
        match variant.map(|name| format_ident!("{name}")) {
            Some(name) if machine == "machine" => quote!(return machine::#name(#suspended)),
            Some(name) => quote!(return #krate::machine::#name(#suspended)),
            None => quote!(return #returns.suspended()),
        }
    }

    /// What the arms return for the function's result.
    pub fn done(&self, value: Expr) -> Expr {
        let Returning::Inside { variant } = self.returning else {
            return self.helper("Done", [value]);
        };
        let returns = Body::Machine.returns(self);
        match variant.and_then(|variant| self.done_inside(value.clone(), variant)) {
            Some(inside) => inside,
            None => Expr::Verbatim(quote!(#returns.done(#value))),
        }
    }

    /// `if ok { Ok(Done(1)) } else { Err(e) }`, if each branch shows which variant it gives.
    fn done_inside(&self, mut value: Expr, variant: &str) -> Option<Expr> {
        let written = variant_of(&value).map(ToString::to_string);
        match (written.as_deref(), syntax::bare_mut(&mut value)) {
            (Some(name), Expr::Call(call)) if name == variant => {
                call.args[0] = self.helper("Done", [syntax::take(&mut call.args[0])]);
            }
            (Some("Err"), Expr::Call(_)) | (Some("None"), Expr::Path(_)) => {}
            (_, Expr::Return(_)) => {}
            (_, choice @ (Expr::If(_) | Expr::Match(_) | Expr::Block(_))) => {
                // `break 'name value` would give a labelled block a value that we do not see.
                if matches!(choice, Expr::Block(block) if block.label.is_some()) {
                    return None;
                }
                for branch in syntax::branches_mut(choice) {
                    *branch = self.done_inside(syntax::take(branch), variant)?;
                }
            }
            _ => return None,
        }
        Some(value)
    }
}
