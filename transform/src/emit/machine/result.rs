//! The ways out of the arms: `Done`, `Suspended`, and the user's `?`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, parse_quote};

use super::Emitter;
use crate::emit::output::Body;
use crate::plan::{Returning, variant_of};
use crate::syntax;

impl Emitter<'_> {
    /// `return Suspended`
    pub(super) fn suspension(self) -> TokenStream {
        let ([suspended, machine], krate) = (self.words(["Suspended", "machine"]), &self.krate);
        let Returning::Inside { variant } = self.returning else {
            return quote!(return #suspended);
        };
        let name = syn::Ident::new(variant, Span::call_site());
        // The user's `Ok` may be a function, as anyhow's is.
        match machine == "machine" {
            true => quote!(return machine::#name(#suspended)),
            false => quote!(return #krate::machine::#name(#suspended)),
        }
    }

    /// What the arms return for the function's result.
    pub(super) fn done(self, mut value: Expr) -> Expr {
        let Returning::Inside { variant, .. } = self.returning else {
            return self.program.helper("Done", [value]);
        };
        let written = variant_of(&value).map(ToString::to_string);
        match (written.as_deref(), syntax::bare_mut(&mut value)) {
            (Some(name), Expr::Call(call)) if name == variant => {
                call.args[0] = self
                    .program
                    .helper("Done", [syntax::take(&mut call.args[0])])
            }
            (Some("Err"), Expr::Call(_)) | (Some("None"), Expr::Path(_)) => {}
            _ => {
                let returns = self.returns_of(Body::Machine);
                return Expr::Verbatim(quote!(#returns.done(#value)));
            }
        }
        value
    }

    /// `?` as rustc takes it apart, where the result is not evidently a `Result` or an `Option`.
    pub(super) fn question_mark(self, operand: &Expr, span: Span) -> Expr {
        let ([branch, proceed, leave, done, value], krate) = (
            self.words(["Try", "Continue", "Break", "Done", "branch"]),
            &self.krate,
        );
        let krate = syntax::located(quote!(#krate), span);
        let converted = quote_spanned!(span=> #krate::machine::residual(#value));
        let failed = match self.returning {
            Returning::Infallible => quote!(
                const { ::core::panic!("`#[suspend]` took the result for a type without `?`") }
            ),
            _ => quote!(return #done(#converted)),
        };
        let arms = vec![
            parse_quote!(#proceed(#value) => #value,),
            parse_quote!(#leave(#value) => #failed,),
        ];
        syntax::choice(Expr::Verbatim(quote!(#branch::branch(#operand))), arms)
    }
}
