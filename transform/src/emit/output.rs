//! `returns`, the value that stands for the type of the function's result.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, ReturnType, Type, TypeParamBound::Trait, parse_quote};

use super::declarations::parameter;
use crate::devices::closures::ways::Way;
use crate::parse::Form;
use crate::plan::Plan;
use crate::syntax::{self, doc, tokens, tokens::Cursor};

/// Which copy of the body.
#[derive(Clone, Copy)]
pub enum Body {
    Source,
    Lifted,
    Machine,
}

impl Body {
    /// Each copy of the body has closures of its own, so with `impl Trait` each has its own type.
    pub fn returns(self, plan: &Plan) -> Ident {
        plan.word(match self {
            Body::Source if plan.program.has_own_results => "source_returns",
            Body::Lifted if plan.program.has_own_results => "lifted_returns",
            _ => "returns",
        })
    }

    /// Holds a block's own result type to the lifetimes in the signature, as `call.check` does a shared one.
    pub fn held(self, plan: &Plan, block: TokenStream) -> TokenStream {
        let returns = self.returns(plan);
        match plan.program.has_own_results {
            true => quote!(#returns.from_block(#block)),
            false => block,
        }
    }

    /// Gives an `async` block the function's result type, which it has no syntax for.
    pub fn typed(self, plan: &Plan) -> TokenStream {
        let (returns, never) = (self.returns(plan), plan.word("never"));
        let is_unchecked = crate::wrong::is_unchecked() && !matches!(self, Body::Machine);
        let dead_end = is_unchecked.then(|| quote!(#never();));
        // `#[async_trait]` has written such a line. With ours the block would hold a `Returns<T>`, and then
        // live no longer than a `T`.
        let is_typed = plan.function.form == Form::Boxed && !matches!(self, Body::Machine);
        if plan.proofs.returns_nothing || is_typed {
            return quote!(#dead_end);
        }
        let written = &plan.function.item.sig.output;
        let is_never = matches!(written, ReturnType::Type(_, it) if matches!(**it, Type::Never(_)));
        let allow = quote!(#[allow(unreachable_code, clippy::diverging_sub_expression)]);
        let allow = is_never.then_some(allow);
        let note = doc("Only tells rustc the type of this block's result.");
        quote!(#dead_end #note #allow let true = true else { return #returns.any() };)
    }
}

/// `let returns = Returns::<T>::new();`
pub fn returns(plan: &Plan, bodies: &[Body]) -> Option<TokenStream> {
    let mut names = Vec::from_iter(bodies.iter().map(|it| it.returns(plan)));
    names.dedup();
    let ([returns, function], output) =
        (plan.words(["Returns", "result_type"]), &plan.program.output);
    let (mut generic, mut shape) = (Generic::default(), plan.function.output.clone());
    // The machine's `|| job.run()` may be an `Fn` where the source's is only an `FnOnce`. So the check
    // too must meet each bound.
    let mut ways = plan.captures.all().flat_map(|closure| &closure.ways);
    generic.keeps_all = ways.any(|(_, way)| matches!(way, Way::Receiver(_)));
    generic.visit_type_mut(&mut shape);
    // A returned closure takes its signature from `impl Fn(i64)`, and only an item can have such a
    // bound. An item cannot name the function's generics, so it gets a parameter for each type.
    let (parameters, arguments) = (generic.parameters, generic.arguments);
    let item = quote!(fn #function<#(#parameters),*>() -> #returns<#shape> { #returns::new() });
    let (item, value) = match generic.has_bound {
        true => (item, quote!(#function::<#(#arguments),*>())),
        false => (quote!(), quote!(#returns::<#output>::new())),
    };
    let note = doc("Has no bytes, and only stands for the type of the result.");
    (!plan.proofs.returns_nothing).then(|| quote!(#item #note #(let #names = #value;)*))
}

/// Whether a lifetime is left out, which in `Fn(&str)` stands for every lifetime.
fn elides(ty: &Type) -> bool {
    let is_elided = |it: &Cursor| {
        it.has(0, '&') && !it.has(1, '\'')
            || it.has(-1, '\'') && it.word(0).is_some_and(|it| it == "_")
    };
    tokens::cursors(ty.to_token_stream()).iter().any(is_elided)
}

/// Whether it is written as `Fn(i64) -> bool` is.
fn is_callable(bound: &syn::TypeParamBound) -> bool {
    let has_parentheses =
        |it: &syn::PathSegment| matches!(it.arguments, syn::PathArguments::Parenthesized(_));
    let Trait(it) = bound else {
        return false;
    };
    it.lifetimes.is_none() && it.path.segments.iter().any(has_parentheses)
}

/// Whether it is written as `Iterator<Item = u8>` is, from which the body may get a type.
fn names_item(bound: &syn::TypeParamBound) -> bool {
    let Trait(syn::TraitBound {
        lifetimes: None,
        path,
        ..
    }) = bound
    else {
        return false;
    };
    let is_item = |it: &syn::GenericArgument| matches!(it, syn::GenericArgument::AssocType(it) if it.generics.is_none());
    path.segments.iter().any(|it| matches!(&it.arguments, syn::PathArguments::AngleBracketed(it) if it.args.iter().all(is_item)))
}

/// Replaces the parts of a type by parameters.
#[derive(Default)]
struct Generic {
    parameters: Vec<TokenStream>,
    arguments: Vec<TokenStream>,
    keeps_all: bool,
    has_bound: bool,
    in_callable: bool,
}

impl Generic {
    fn replace(&mut self, ty: &mut Type, bound: TokenStream) {
        let name = parameter(self.parameters.len());
        self.parameters.push(quote!(#name #bound));
        self.arguments.push(ty.to_token_stream());
        *ty = parse_quote!(#name);
    }
}

impl VisitMut for Generic {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(opaque) => {
                let is_kept = |it: &&_| {
                    is_callable(it) || names_item(it) || self.keeps_all && matches!(it, Trait(_))
                };
                let mut bounds = Vec::from_iter(opaque.bounds.iter().filter(is_kept).cloned());
                for bound in &mut bounds {
                    (self.has_bound, self.in_callable) = (true, is_callable(bound));
                    self.visit_type_param_bound_mut(bound);
                    self.in_callable = false;
                }
                *ty = parse_quote!(_);
                let colon = bounds.first().map(|_| quote!(:));
                self.replace(ty, quote!(#colon #(#bounds)+*));
            }
            Type::Reference(it)
                if self.in_callable && it.lifetime.is_none() && !elides(&it.elem) =>
            {
                self.replace(&mut it.elem, quote!(: ?Sized));
            }
            _ if syntax::has_word(ty, "impl") || self.in_callable && elides(ty) => {
                visit_mut::visit_type_mut(self, ty)
            }
            _ => self.replace(ty, quote!()),
        }
    }
}
