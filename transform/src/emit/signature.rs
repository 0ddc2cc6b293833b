//! The signature of the function that returns the machine.

use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, parse_quote};

use crate::ir::names::Names;
use crate::parse::Form;
use crate::plan::Plan;

pub fn sign(plan: &Plan, item: &mut syn::ItemFn) {
    let (attrs, sig) = (&mut item.attrs, &mut item.sig);
    let (output, krate) = (&plan.function.output, &plan.options.krate);
    let mut inputs = Inputs {
        names: &plan.program.names,
        is_async: matches!(
            plan.function.form,
            Form::Awaited | Form::Boxed | Form::BoxedBlock
        ),
        is_in_impl: false,
        named: Vec::new(),
    };
    for input in &mut sig.inputs {
        inputs.visit_fn_arg_mut(input);
    }
    let position = sig.generics.lifetimes().count();
    for lifetime in inputs.named {
        sig.generics
            .params
            .insert(position, parse_quote!(#lifetime));
    }
    if attrs.iter().any(|it| it.path().is_ident("must_use")) {
        attrs.push(parse_quote!(#[allow(clippy::double_must_use)]));
    }
    // This lint would compare our `operand_2` with our `operand_12`, and heeds no inner `allow`.
    let mut ours = plan.program.vars().filter(|&var| !plan[var].is_named());
    if ours.any(|var| plan.naming.local(var).to_string().ends_with("_12")) {
        attrs.push(parse_quote!(#[allow(clippy::similar_names)]));
    }
    sig.output = match plan.function.form {
        Form::Coroutine => parse_quote!(-> #krate::Coroutine<#output, impl #krate::NotYetAwaited>),
        Form::ImplFuture => parse_quote!(-> impl ::core::future::Future<Output = #output>),
        Form::Awaited | Form::Boxed | Form::BoxedBlock => return,
    };
    sig.asyncness = None;
    // Only a method without `pub` can be a trait's, whose signature this one then refines.
    if matches!(item.vis, syn::Visibility::Inherited) {
        attrs.push(parse_quote!(#[allow(refining_impl_trait)]));
    }
}

/// Only an `async fn` may leave out a lifetime inside an argument's `impl Trait`. This names those.
struct Inputs<'a> {
    names: &'a Names,
    /// The function keeps its signature.
    is_async: bool,
    is_in_impl: bool,
    named: Vec<Lifetime>,
}

impl VisitMut for Inputs<'_> {
    /// The check binds each argument again, with its `mut`.
    fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
        name.mutability = name.mutability.filter(|_| name.by_ref.is_some());
    }

    fn visit_type_impl_trait_mut(&mut self, bounds: &mut syn::TypeImplTrait) {
        let outside = std::mem::replace(&mut self.is_in_impl, !self.is_async);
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
    fn visit_path_arguments_mut(&mut self, arguments: &mut syn::PathArguments) {
        if !matches!(arguments, syn::PathArguments::Parenthesized(_)) {
            visit_mut::visit_path_arguments_mut(self, arguments);
        }
    }

    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
}
