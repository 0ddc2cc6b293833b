//! `returns`, the value that stands for the type of the function's result.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, Type, parse_quote};

use super::Emitter;
use super::declarations::parameter;
use crate::syntax;

/// Which copy of the body.
#[derive(Clone, Copy)]
pub enum Body {
    Source,
    Lifted,
    Machine,
}

impl Emitter<'_> {
    /// Each copy of the body has closures of its own, so with `impl Trait` each has its own type.
    pub(super) fn returns_of(self, body: Body) -> Ident {
        self.word(match body {
            Body::Source if self.proofs.has_own_results => "source_returns",
            Body::Lifted if self.proofs.has_own_results => "lifted_returns",
            _ => "returns",
        })
    }

    pub(super) fn returns(self, has_lifted: bool) -> TokenStream {
        if self.proofs.returns_nothing {
            return TokenStream::new();
        }
        let mut names = vec![self.returns_of(Body::Source)];
        names.extend(has_lifted.then(|| self.returns_of(Body::Lifted)));
        names.push(self.returns_of(Body::Machine));
        names.dedup();
        let (item, value) = self.typed();
        quote!(#item #(let #names = #value;)*)
    }

    /// A returned closure takes its signature from `impl Fn(i64)`, and only an item can have such a
    /// bound. An item cannot name the function's generics, so it gets a parameter for each type.
    fn typed(self) -> (TokenStream, TokenStream) {
        let ([returns, function], output) =
            (self.words(["Returns", "result_type"]), &self.program.output);
        let mut generic = Generic::default();
        let mut shape = self.function.output.clone();
        generic.visit_type_mut(&mut shape);
        if !generic.has_callable {
            return (TokenStream::new(), quote!(#returns::<#output>::new()));
        }
        let (parameters, arguments) = (generic.parameters, generic.arguments);
        let item = quote!(fn #function<#(#parameters),*>() -> #returns<#shape> { #returns::new() });
        (item, quote!(#function::<#(#arguments),*>()))
    }
}

/// Whether a lifetime is left out, which in `Fn(&str)` stands for every lifetime.
fn elides(ty: &Type) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
            self.0 |= reference.lifetime.is_none();
            syn::visit::visit_type_reference(self, reference);
        }
        fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
            self.0 |= lifetime.ident == "_";
        }
    }
    let mut finder = Finder(false);
    syn::visit::Visit::visit_type(&mut finder, ty);
    finder.0
}

/// Replaces the parts of a type by parameters.
#[derive(Default)]
struct Generic {
    parameters: Vec<TokenStream>,
    arguments: Vec<TokenStream>,
    has_callable: bool,
    in_callable: bool,
}

impl Generic {
    fn replace(&mut self, ty: &mut Type, bound: TokenStream, argument: TokenStream) {
        let name = parameter(self.parameters.len());
        self.parameters.push(quote!(#name #bound));
        self.arguments.push(argument);
        *ty = parse_quote!(#name);
    }
}

impl VisitMut for Generic {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(opaque) => {
                let is_callable = |bound: &&mut syn::TypeParamBound| {
                    matches!(bound, syn::TypeParamBound::Trait(bound)
                    if bound.lifetimes.is_none() && bound.path.segments.iter().any(|last| matches!(last.arguments, syn::PathArguments::Parenthesized(_))))
                };
                let bound = opaque.bounds.iter_mut().find(is_callable).map(|bound| {
                    (self.has_callable, self.in_callable) = (true, true);
                    self.visit_type_param_bound_mut(bound);
                    self.in_callable = false;
                    quote!(: #bound)
                });
                self.replace(ty, bound.unwrap_or_default(), quote!(_));
            }
            Type::Reference(reference)
                if self.in_callable && reference.lifetime.is_none() && !elides(&reference.elem) =>
            {
                let target = reference.elem.to_token_stream();
                self.replace(&mut reference.elem, quote!(: ?Sized), target);
            }
            _ if syntax::has_impl(ty) || self.in_callable && elides(ty) => {
                visit_mut::visit_type_mut(self, ty)
            }
            _ => {
                let argument = ty.to_token_stream();
                self.replace(ty, TokenStream::new(), argument);
            }
        }
    }
}
