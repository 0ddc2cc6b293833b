//! The signature of the function that returns the machine.

use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, parse_quote};

use super::Emitter;
use crate::ir::names::Names;
use crate::parse::Form;

impl Emitter<'_> {
    pub(super) fn sign(self, item: &mut syn::ItemFn) {
        /// The source check binds each argument again, with its `mut`.
        struct Immutable;
        impl VisitMut for Immutable {
            fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
                name.mutability = None;
            }
        }
        item.sig
            .inputs
            .iter_mut()
            .for_each(|input| Immutable.visit_fn_arg_mut(input));
        if item
            .attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("must_use"))
        {
            item.attrs
                .push(parse_quote!(#[allow(clippy::double_must_use)]));
        }
        // This lint would compare our `operand_2` with our `operand_12`, and heeds no inner `allow`.
        if self.program.vars().any(|var| {
            !self.program[var].is_named() && self.naming.local(var).to_string().ends_with("_12")
        }) {
            item.attrs
                .push(parse_quote!(#[allow(clippy::similar_names)]));
        }
        let (output, krate) = (&self.function.output, &self.krate);
        item.sig.output = match self.function.form {
            Form::Coroutine => {
                parse_quote!(-> #krate::Coroutine<#output, impl #krate::NotYetAwaited>)
            }
            Form::ImplFuture => parse_quote!(-> impl ::core::future::Future<Output = #output>),
            Form::Awaited | Form::Boxed | Form::BoxedBlock => return,
        };
        item.sig.asyncness = None;
        name_lifetimes(&mut item.sig, &self.program.names);
        // Only a method without `pub` can be a trait's, whose signature this one then refines.
        if matches!(item.vis, syn::Visibility::Inherited) {
            item.attrs.push(parse_quote!(#[allow(refining_impl_trait)]));
        }
    }
}

/// Only an `async fn` may leave out a lifetime inside an argument's `impl Trait`.
fn name_lifetimes(signature: &mut syn::Signature, names: &Names) {
    let mut namer = Namer {
        names,
        is_in_impl: false,
        named: Vec::new(),
    };
    signature
        .inputs
        .iter_mut()
        .for_each(|input| namer.visit_fn_arg_mut(input));
    let position = signature.generics.lifetimes().count();
    for lifetime in namer.named {
        signature
            .generics
            .params
            .insert(position, parse_quote!(#lifetime));
    }
}

struct Namer<'a> {
    names: &'a Names,
    is_in_impl: bool,
    named: Vec<Lifetime>,
}

impl VisitMut for Namer<'_> {
    fn visit_type_impl_trait_mut(&mut self, bounds: &mut syn::TypeImplTrait) {
        let outside = std::mem::replace(&mut self.is_in_impl, true);
        visit_mut::visit_type_impl_trait_mut(self, bounds);
        self.is_in_impl = outside;
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        if self.is_in_impl {
            reference.lifetime.get_or_insert_with(|| parse_quote!('_));
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.is_in_impl && lifetime.ident == "_" {
            lifetime.ident = self.names.word(&format!("elided{}", self.named.len() + 1));
            self.named.push(lifetime.clone());
        }
    }

    // In these, a lifetime that is left out stands for every lifetime.
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
}
