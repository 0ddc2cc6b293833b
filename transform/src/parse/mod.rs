//! Reads the annotated item, and refuses what is not an `async fn` with a body.

pub mod configure;
mod groups;
pub mod nesting;
pub mod options;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Error, Expr, FnArg, Ident, ItemFn, Pat, ReturnType, Stmt, Type, parse_quote};

use crate::ir::{Shape, names::Names, pattern};
use crate::syntax::{self, last_name, lists, tokens};
use options::Options;

/// The function that is to become a machine.
pub struct Function {
    /// As it was written, but that each parameter is a name.
    pub item: ItemFn,
    /// The arguments that the future owns, in the order in which it drops them if never polled.
    pub parameters: Vec<Parameter>,
    pub body: syn::Block,
    pub output: Type,
    pub form: Form,
}

pub struct Parameter {
    /// The argument's name in [`Function::item`].
    pub name: Ident,
    pub pat: Pat,
    pub ty: Type,
    /// Its lint levels.
    pub attributes: Vec<syn::Attribute>,
}

/// How the function hands out its machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Coroutine,
    ImplFuture,
    /// It stays an `async fn` that awaits the machine, as another attribute needs one.
    Awaited,
    /// `#[async_trait]` has made it return a boxed future.
    Boxed,
    /// The same, with an attribute that looks for an `async` block in the box.
    BoxedBlock,
}

/// Attributes that mean the same on the function that returns a machine.
const INERT: &str = "allow cfg cfg_attr clippy cold deny deprecated diagnostic doc expect forbid \
    inline must_use rustfmt track_caller warn";

fn is_inert(attribute: &syn::Attribute) -> bool {
    lists(INERT, &attribute.path().segments[0].ident)
}

pub fn parse(item: TokenStream) -> syn::Result<ItemFn> {
    nesting::check_nesting(&item)?;
    let has_fn = tokens::outermost(item.clone()).any(|it| it.word(0).is_some_and(|it| it == "fn"));
    syn::parse2(groups::parenthesise(item.clone())).map_err(|error| match syn::parse2(item) {
        Ok(syn::TraitItemFn { sig, .. }) => Error::new_spanned(sig.ident, NO_BODY),
        Err(_) if has_fn => error,
        Err(_) => Error::new(Span::call_site(), NO_FUNCTION),
    })
}

const NO_BODY: &str =
    "`#[suspend]` needs a body to rewrite: put it on the methods that implement this one";
const NO_FUNCTION: &str =
    "`#[suspend]` goes on an `async fn`: put it on each function that is to become a machine";

fn has_attribute(item: &ItemFn, name: &str) -> bool {
    (item.attrs.iter()).any(|attribute| last_name(attribute.path()) == name)
}

impl Function {
    pub fn is_unit(&self) -> bool {
        matches!(&self.output, syn::Type::Tuple(tuple) if tuple.elems.is_empty())
    }

    pub fn new(item: ItemFn, options: &Options, names: &mut Names) -> syn::Result<Function> {
        if names.is_written("__tracing_attr_span") {
            let message =
                "`#[instrument]` has already rewritten this function: put `#[suspend]` above it";
            return Err(Error::new(Span::call_site(), message));
        }
        let function = match item.sig.asyncness {
            Some(_) => Function::read(item, options, names)?,
            None => Function::boxed(&item).ok_or_else(|| not_async(&item, names))?,
        };
        configure::check_settled(&function.body).map(|()| function)
    }

    fn read(mut item: ItemFn, options: &Options, names: &mut Names) -> syn::Result<Function> {
        let form = match item.attrs.iter().all(is_inert) {
            false => Form::Awaited,
            true if options.impl_future => Form::ImplFuture,
            true => Form::Coroutine,
        };
        let output = match &item.sig.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, output) if matches!(**output, Type::Never(_)) => {
                let krate = &options.krate;
                parse_quote!(#krate::machine::Never)
            }
            ReturnType::Type(_, output) => (**output).clone(),
        };
        let (is_instrumented, mut parameters) = (has_attribute(&item, "instrument"), Vec::new());
        for input in &mut item.sig.inputs {
            match (plain_parameter(input), input) {
                (None, FnArg::Typed(typed)) if form == Form::Awaited => {
                    parameters.extend(bindings_of(typed, is_instrumented)?);
                }
                // A pattern gives way to a name, so that the frame can take the argument whole.
                (None, FnArg::Typed(typed)) => {
                    let name = names.fresh("argument");
                    parameters.push(Parameter::new(&name, typed.clone()));
                    *typed.pat = parse_quote!(#name);
                }
                (plain, _) => parameters.extend(plain),
            }
        }
        if is_instrumented {
            // It puts the body in an `async move` block, which drops what it captures first to last.
            parameters = captured(parameters, &item.block);
            parameters.reverse();
        }
        Ok(Function {
            body: (*item.block).clone(),
            item,
            parameters,
            output,
            form,
        })
    }

    /// The result type as an expression can name it, with `_` for an `impl Trait`.
    pub fn nameable_output(&self) -> Type {
        struct Blanker;
        impl syn::visit_mut::VisitMut for Blanker {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                match ty {
                    Type::ImplTrait(_) => *ty = parse_quote!(_),
                    _ => syn::visit_mut::visit_type_mut(self, ty),
                }
            }
        }
        let mut output = self.output.clone();
        syn::visit_mut::VisitMut::visit_type_mut(&mut Blanker, &mut output);
        output
    }

    /// Reads `fn f(..) -> Pin<Box<dyn Future<Output = T>>> { Box::pin(async move { .. }) }`.
    fn boxed(item: &ItemFn) -> Option<Function> {
        let [Stmt::Expr(Expr::Call(call), None)] = item.block.stmts.as_slice() else {
            return None;
        };
        let Some(Expr::Async(future)) = call.args.first() else {
            return None;
        };
        (item.sig.generics.lifetimes()).find(|it| it.lifetime.ident == "async_trait")?;
        // It leaves a pattern in the signature only if that takes a reference apart.
        let parameters =
            item.sig
                .inputs
                .iter()
                .flat_map(|input| match (plain_parameter(input), input) {
                    (None, FnArg::Typed(typed)) => bindings_of(typed, true).unwrap_or_default(),
                    (plain, _) => Vec::from_iter(plain),
                });
        Some(Function {
            item: item.clone(),
            parameters: captured(parameters.collect(), &future.block),
            body: future.block.clone(),
            output: associated_output(&item.sig.output)?,
            form: match item.attrs.iter().all(is_inert) {
                true => Form::Boxed,
                false => Form::BoxedBlock,
            },
        })
    }
}

impl Parameter {
    fn new(name: &Ident, typed: syn::PatType) -> Parameter {
        Parameter {
            name: name.clone(),
            pat: *typed.pat,
            ty: *typed.ty,
            attributes: typed.attrs,
        }
    }
}

/// The arguments that an `async move` block owns: those that it mentions, in that order.
fn captured(mut unused: Vec<Parameter>, block: &syn::Block) -> Vec<Parameter> {
    let mentions = tokens::possible_variables(block.to_token_stream());
    let take = |name: Ident| {
        Some(unused.remove(unused.iter().position(|parameter| parameter.name == name)?))
    };
    mentions.into_iter().filter_map(take).collect()
}

/// The parameter, if it is `self` or a name.
fn plain_parameter(input: &FnArg) -> Option<Parameter> {
    let typed = match input {
        FnArg::Typed(typed) => typed.clone(),
        FnArg::Receiver(receiver) => {
            // The `mut` of `&mut self` belongs to the type.
            let mutable = receiver.mutability.filter(|_| receiver.reference.is_none());
            let (name, ty) = (receiver.self_token, &receiver.ty);
            parse_quote!(#mutable #name: #ty)
        }
    };
    match &*typed.pat {
        Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
            Some(Parameter::new(&it.ident, typed.clone()))
        }
        _ => None,
    }
}

/// The other attribute may read the pattern, so it stays, and the frame takes its bindings.
/// What it ignores stays outside, which is right only if the body `is_instrumented`.
fn bindings_of(typed: &syn::PatType, is_instrumented: bool) -> syn::Result<Vec<Parameter>> {
    let (mut parameters, mut ignores) = (Vec::new(), false);
    for pat in pattern::subpatterns(&typed.pat) {
        match pat {
            Pat::Ident(it) if !syntax::is_capitalised(&it.ident) => {
                let (mutable, name) = (it.mutability.filter(|_| it.by_ref.is_none()), &it.ident);
                parameters.push(Parameter::new(name, parse_quote!(#mutable #name: _)));
                ignores |= it.by_ref.is_some();
            }
            Pat::Struct(named) => ignores |= named.rest.is_some(),
            _ => ignores |= matches!(pat, Pat::Wild(_) | Pat::Rest(_)),
        }
    }
    if ignores && !is_instrumented && !Shape::of_type(&typed.ty).is_quiet() {
        let message = "with another attribute below it, `#[suspend]` cannot drop what this pattern \
            ignores in its turn: give the parameter a name, and take it apart in the body";
        return Err(Error::new_spanned(&typed.pat, message));
    }
    Ok(parameters)
}

/// The `T` of the first `Output = T` in a type.
fn associated_output(output: &ReturnType) -> Option<Type> {
    struct Finder(Option<Type>);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_assoc_type(&mut self, associated: &syn::AssocType) {
            self.0.get_or_insert_with(|| associated.ty.clone());
        }
    }
    let mut finder = Finder(None);
    syn::visit::Visit::visit_return_type(&mut finder, output);
    finder.0
}

fn not_async(item: &ItemFn, names: &Names) -> Error {
    let is_test = has_attribute(item, "test") && names.is_written("tokio");
    if names.is_written("block_on") && (names.is_written("enable_all") || is_test) {
        let message = "`#[tokio::main]` or `#[tokio::test]` has already rewritten this function: \
                       put `#[suspend]` above it";
        return Error::new(Span::call_site(), message);
    }
    let message = "`#[suspend]` goes on an `async fn`: write `async` before `fn`";
    Error::new(item.sig.fn_token.span, message)
}
