//! Reads the annotated item, and refuses what is not an `async fn` with a body.

pub mod configure;
mod groups;
pub mod nesting;
pub mod options;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Error, Expr, FnArg, Ident, ItemFn, Pat, ReturnType, Stmt, Type, parse_quote};

use crate::ir::Shape;
use crate::ir::names::Names;
use crate::syntax::lists;
use crate::syntax::{self, last_name};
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
    lists(INERT, &attribute.path().segments[0].ident.to_string())
}

pub fn parse(item: TokenStream) -> syn::Result<ItemFn> {
    nesting::check_nesting(&item)?;
    syn::parse2(groups::parenthesise(item.clone())).map_err(|error| match syn::parse2::<syn::TraitItemFn>(item.clone()) {
        Ok(method) => Error::new_spanned(
            method.sig.ident,
            "`#[suspend]` needs a body to rewrite: put it on the methods that implement this one",
        ),
        Err(_) if item.clone().into_iter().any(|token| token.to_string() == "fn") => error,
        Err(_) => Error::new(
            Span::call_site(),
            "`#[suspend]` goes on an `async fn`: put it on each function that is to become a machine",
        ),
    })
}

impl Function {
    pub fn is_unit(&self) -> bool {
        matches!(&self.output, syn::Type::Tuple(tuple) if tuple.elems.is_empty())
    }

    pub fn new(item: ItemFn, options: &Options, names: &mut Names) -> syn::Result<Function> {
        let function = Function::read(item, options, names)?;
        configure::check_settled(&function.body)?;

        Ok(function)
    }

    fn read(item: ItemFn, options: &Options, names: &mut Names) -> syn::Result<Function> {
        if names.is_written("__tracing_attr_span") {
            let message =
                "`#[instrument]` has already rewritten this function: put `#[suspend]` above it";
            return Err(Error::new(Span::call_site(), message));
        }
        if item.sig.asyncness.is_none() {
            return Function::boxed(&item).ok_or_else(|| not_async(&item, names));
        }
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
        let (body, parameters) = ((*item.block).clone(), Vec::new());
        let mut function = Function {
            item,
            parameters,
            body,
            output,
            form,
        };
        let is_instrumented = (function.item.attrs.iter())
            .any(|attribute| last_name(attribute.path()) == "instrument");
        for input in &mut function.item.sig.inputs {
            function
                .parameters
                .extend(parameters_of(input, form, is_instrumented, names)?);
        }
        if is_instrumented {
            // It puts the body in an `async move` block, which drops what it captures first to last.
            function.parameters = captured(function.parameters, &function.body);
            function.parameters.reverse();
        }
        Ok(function)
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
        item.sig
            .generics
            .lifetimes()
            .find(|parameter| parameter.lifetime.ident == "async_trait")?;
        let parameters = captured(
            item.sig.inputs.iter().filter_map(plain_parameter).collect(),
            &future.block,
        );
        Some(Function {
            item: item.clone(),
            parameters,
            body: future.block.clone(),
            output: associated_output(&item.sig.output)?,
            form: if item.attrs.iter().all(is_inert) {
                Form::Boxed
            } else {
                Form::BoxedBlock
            },
        })
    }
}

/// The arguments that an `async move` block owns: those that it mentions, in that order.
fn captured(mut unused: Vec<Parameter>, block: &syn::Block) -> Vec<Parameter> {
    let mentions = crate::syntax::tokens::possible_variables(block.to_token_stream());
    let take = |name: Ident| {
        Some(unused.remove(unused.iter().position(|parameter| parameter.name == name)?))
    };
    mentions.into_iter().filter_map(take).collect()
}

/// The parameter, if it is `self` or a name.
fn plain_parameter(input: &FnArg) -> Option<Parameter> {
    let (name, mutability, ty) = match input {
        FnArg::Receiver(receiver) => {
            let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
            (Ident::from(receiver.self_token), mutability, &receiver.ty)
        }
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                (name.ident.clone(), name.mutability, &typed.ty)
            }
            _ => return None,
        },
    };
    let pat = syn::PatIdent {
        attrs: Vec::new(),
        by_ref: None,
        mutability,
        ident: name.clone(),
        subpat: None,
    };
    Some(Parameter {
        name,
        pat: Pat::Ident(pat),
        ty: (**ty).clone(),
        attributes: if let FnArg::Typed(typed) = input {
            typed.attrs.clone()
        } else {
            Vec::new()
        },
    })
}

/// Reads one input. A pattern there gives way to a name, so that the frame can take it whole.
fn parameters_of(
    input: &mut FnArg,
    form: Form,
    is_instrumented: bool,
    names: &mut Names,
) -> syn::Result<Vec<Parameter>> {
    let plain = plain_parameter(input);
    let typed = match input {
        FnArg::Typed(typed) if plain.is_none() => typed,
        _ => return Ok(plain.into_iter().collect()),
    };
    if form == Form::Awaited {
        return bindings_of(typed, is_instrumented);
    }
    let name = names.fresh("argument");
    let pat = std::mem::replace(&mut *typed.pat, parse_quote!(#name));
    Ok(vec![Parameter {
        name,
        pat,
        ty: (*typed.ty).clone(),
        attributes: typed.attrs.clone(),
    }])
}

/// The other attribute may read the pattern, so it stays, and the frame takes its bindings.
/// What it ignores stays outside, which is right only if the body `is_instrumented`.
fn bindings_of(typed: &syn::PatType, is_instrumented: bool) -> syn::Result<Vec<Parameter>> {
    #[derive(Default)]
    struct Finder(Vec<Parameter>, bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_pat(&mut self, pat: &Pat) {
            match pat {
                Pat::Wild(_) | Pat::Rest(_) | Pat::Struct(syn::PatStruct { rest: Some(_), .. }) => {
                    self.1 = true
                }
                Pat::Ident(name) if name.by_ref.is_some() => self.1 = true,
                _ => {}
            }
            if let Pat::Ident(name) = pat
                && !syntax::is_capitalised(&name.ident)
            {
                let pat = Pat::Ident(syn::PatIdent {
                    by_ref: None,
                    subpat: None,
                    ..name.clone()
                });
                self.0.push(Parameter {
                    name: name.ident.clone(),
                    pat,
                    ty: parse_quote!(_),
                    attributes: Vec::new(),
                });
            }
            syn::visit::visit_pat(self, pat);
        }
    }
    let mut finder = Finder::default();
    syn::visit::Visit::visit_pat(&mut finder, &typed.pat);
    match finder {
        Finder(_, true) if !is_instrumented && !Shape::of_type(&typed.ty).is_quiet() => {
            Err(Error::new_spanned(
                &typed.pat,
                "with another attribute below it, `#[suspend]` cannot drop what this pattern ignores \
             in its turn: give the parameter a name, and take it apart in the body",
            ))
        }
        Finder(bindings, _) => Ok(bindings),
    }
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
    let is_test = item
        .attrs
        .iter()
        .any(|attribute| last_name(attribute.path()) == "test");
    if names.is_written("block_on")
        && (names.is_written("enable_all") || is_test && names.is_written("tokio"))
    {
        let message = "`#[tokio::main]` or `#[tokio::test]` has already rewritten this function: \
                       put `#[suspend]` above it";
        return Error::new(Span::call_site(), message);
    }
    Error::new(
        item.sig.fn_token.span(),
        "`#[suspend]` goes on an `async fn`: write `async` before `fn`",
    )
}
