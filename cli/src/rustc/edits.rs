//! What is changed in the copy of the source: `#[suspend]` goes, and questions about `Send` come in.

use std::collections::HashSet;
use std::ops::Range;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{FnArg, GenericParam, Generics, Ident, ItemImpl, Signature, parse_quote};
use unawait_views::source::{Body, Form, Function, Owner, last_name};

use crate::copy::{Draft, Edit};
use crate::project::Project;

/// Ends the name of a plain function that stands beside its annotated twin.
pub const TWIN_SUFFIX: &str = "__plain";

/// How an annotated function is made plain.
#[derive(Clone, Copy, PartialEq)]
pub enum Plain {
    /// Its attribute is taken off.
    InPlace,
    /// It gets a plain twin, since other code needs the attribute: for recursion, or to inspect it.
    Twin,
}

/// The project's files with plain functions, and with a probe for each body if `probing`.
///
/// A probe hands the body's future to a function that wants `Send`, as `tokio::spawn` does.
pub fn drafts<'p>(
    project: &'p Project,
    bodies: &[Body],
    plain: Plain,
    probing: bool,
) -> Vec<Draft<'p>> {
    let files = project.paths().iter().zip(project.sources());
    let mut drafts: Vec<_> = files
        .map(|(path, source)| Draft {
            path,
            text: &source.text,
            edits: Vec::new(),
        })
        .collect();
    for (index, body) in bodies.iter().enumerate() {
        let (function, edits) = (body.function, &mut drafts[body.file].edits);
        let mut name = function.item.sig.ident.clone();
        for attribute in &function.suspends {
            edits.push(edit(attribute.byte_range(), "allow()", None));
        }
        // An `impl` of a trait can have no more methods than the trait.
        if plain == Plain::Twin
            && !function.suspends.is_empty()
            && function.context.implements.is_none()
        {
            let original = body.source.text[function.bytes()].parse::<TokenStream>();
            let original = original.unwrap_or_default();
            edits.push(edit(after(name.span().byte_range()), TWIN_SUFFIX, None));
            edits.push(edit(after(function.bytes()), original, None));
            name = format_ident!("{name}{TWIN_SUFFIX}");
        }
        if probing {
            edits.extend(probe(function, &name, index));
        }
    }
    for draft in &mut drafts {
        // Where a closure and its last block end together, the block's bracket closes first.
        let order = |it: &Edit| (it.bytes.start, it.bytes.end, std::cmp::Reverse(it.probe));
        draft.edits.sort_by_key(order);
    }
    drafts
}

/// The bodies that these drafts ask about.
pub fn probed(drafts: &[Draft]) -> HashSet<usize> {
    let edits = drafts.iter().flat_map(|draft| &draft.edits);
    edits.filter_map(|edit| edit.probe).collect()
}

fn edit(bytes: Range<usize>, text: impl ToString, probe: Option<usize>) -> Edit {
    let text = text.to_string();
    Edit { bytes, text, probe }
}

fn after(bytes: Range<usize>) -> Range<usize> {
    bytes.end..bytes.end
}

/// Each probe declares its own, so that an error about this bound tells which probe it answers.
const WANTS_SEND: &str = "fn __wants_send<T: ::core::marker::Send>(future: T) -> T { future }";

fn probe(function: &Function, name: &Ident, index: usize) -> Vec<Edit> {
    let around = |bytes: Range<usize>, opening: String, closing: String| {
        vec![
            edit(bytes.start..bytes.start, opening, Some(index)),
            edit(after(bytes), closing, Some(index)),
        ]
    };
    let expression = |opening: &str, closing: &str| {
        around(
            function.bytes(),
            format!("({{ {WANTS_SEND} {opening}"),
            format!("{closing} }})"),
        )
    };
    match function.form {
        Form::Block => expression("__wants_send(", ")"),
        Form::Closure => closure_arguments(function).map_or_else(Vec::new, |arguments| {
            let call = format!(
                "; if false {{ __wants_send(__closure({arguments})); loop {{}} }} __closure"
            );
            expression("let mut __closure = ", &call)
        }),
        Form::Function if function.hides_its_future() => Vec::new(),
        Form::Function if is_in_place(function) => around(
            function.item.block.brace_token.span.join().byte_range(),
            format!("{{ {WANTS_SEND} __wants_send(async move "),
            ").await }".to_owned(),
        ),
        Form::Function => Vec::from_iter(caller(function, name, index)),
    }
}

/// Whether its probe stands inside a function, since no other function could get at its future.
///
/// The caller of a trait's method sees only the declared bounds, and an attribute such as
/// `#[get("/")]` may leave no function to call.
pub fn is_in_place(function: &Function) -> bool {
    function.form != Form::Function
        || matches!(function.context.owner, Owner::Trait)
        || (function.rewriters()).any(|each| last_name(each.path()) != "instrument")
}

/// Arguments to call a closure with, unless the types of its parameters come from where it stands.
fn closure_arguments(closure: &Function) -> Option<String> {
    let types = closure
        .closure_arguments()
        .map(|it| it.ty.span().source_text());
    types.map(|written| written.and(Some("loop {},"))).collect()
}

/// A function with the same parameters that calls this one, where one can be written.
fn caller(function: &Function, name: &Ident, index: usize) -> Option<Edit> {
    let mut signature = function.item.sig.clone();
    signature.ident = format_ident!("__probe_{index}");
    (signature.asyncness, signature.unsafety) = (None, None);
    signature.output = syn::ReturnType::Default;
    let arguments = name_parameters(&mut signature);
    let generics = explicit(&signature.generics);
    let wants_send: TokenStream = WANTS_SEND.parse().ok()?;
    let conditions = &function.context.conditions;
    let write = |signature: TokenStream, path: TokenStream| {
        quote! {
            #(#[cfg(#conditions)])*
            #signature { #wants_send __wants_send(unsafe { #path #name::<#generics>(#arguments) }); }
        }
    };
    let (bytes, text) = match &function.context.owner {
        Owner::Trait => return None,
        Owner::None => (function.bytes(), write(quote!(#signature), quote!())),
        Owner::Impl(header) => match &header.trait_ {
            None => (function.bytes(), write(quote!(#signature), quote!(Self::))),
            Some((_, implemented, _)) => {
                let ty = &header.self_ty;
                let path = quote!(<#ty as #implemented>);
                merge_generics(&mut signature.generics, header);
                let signature = without_self(quote!(#signature), &quote!(#ty), &path);
                let bytes = header.brace_token.span.close().byte_range();
                (bytes, write(signature, quote!(#path::)))
            }
        },
    };
    Some(edit(after(bytes), text, Some(index)))
}

/// Gives each parameter a plain name, and returns those names as arguments.
fn name_parameters(signature: &mut Signature) -> TokenStream {
    let mut arguments = TokenStream::new();
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        let name = format_ident!("__argument_{index}");
        let (attributes, ty) = match &*input {
            FnArg::Receiver(receiver) => (receiver.attrs.clone(), &receiver.ty),
            FnArg::Typed(typed) => (typed.attrs.clone(), &typed.ty),
        };
        *input = parse_quote!(#(#attributes)* #name: #ty);
        arguments.extend(quote!(#(#attributes)* #name,));
    }
    arguments
}

/// `T, N,` for `<'a, T: Bound, const N: usize>`.
fn explicit(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|each| match each {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    });
    quote!(#(#names,)*)
}

fn merge_generics(generics: &mut Generics, header: &ItemImpl) {
    generics.params.extend(header.generics.params.clone());
    let bounds = header.generics.where_clause.iter();
    let bounds = bounds.flat_map(|clause| clause.predicates.clone());
    generics.make_where_clause().predicates.extend(bounds);
}

/// Writes `ty` for `Self`, and `as_trait` for the `Self` of `Self::Item`.
fn without_self(tokens: TokenStream, ty: &TokenStream, as_trait: &TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut written = TokenStream::new();
    while let Some(token) = tokens.next() {
        let begins_path = matches!(tokens.peek(), Some(TokenTree::Punct(next))
            if next.as_char() == ':' && next.spacing() == proc_macro2::Spacing::Joint);
        match token {
            TokenTree::Ident(name) if name == "Self" => {
                written.extend(if begins_path { as_trait } else { ty }.clone());
            }
            TokenTree::Group(group) => {
                let inside = without_self(group.stream(), ty, as_trait);
                Group::new(group.delimiter(), inside).to_tokens(&mut written);
            }
            other => other.to_tokens(&mut written),
        }
    }
    written
}
