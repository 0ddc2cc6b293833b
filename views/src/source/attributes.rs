//! What the attributes on an item mean for us.

use std::slice::from_ref;

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Meta, Token, parse_quote};

use super::imports::{Imports, last_name};

/// Removes `#[suspend]` from a function's attributes, and returns its arguments.
pub fn take_attribute(attributes: &mut Vec<Attribute>) -> Option<TokenStream> {
    let position = attributes
        .iter()
        .position(|each| is_named(each, "suspend"))?;
    Some(match attributes.remove(position).meta {
        Meta::List(list) => list.tokens,
        _ => TokenStream::new(),
    })
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    last_name(attribute.path()) == name
}

/// Each `suspend` among these, also behind a `cfg_attr` or under another name.
pub fn suspends(attributes: &[Attribute], imports: &Imports) -> Vec<Span> {
    let all = attributes
        .iter()
        .cloned()
        .chain(behind_cfg_attr(attributes));
    all.filter(|each| imports.resolve(each.path()).rsplit("::").next() == Some("suspend"))
        .map(|each| each.meta.span())
        .collect()
}

/// The attributes that a `cfg_attr` among these may switch on, but for ours.
pub fn conditional(attributes: &[Attribute]) -> impl Iterator<Item = Attribute> {
    behind_cfg_attr(attributes).filter(|each| !is_named(each, "suspend"))
}

fn behind_cfg_attr(attributes: &[Attribute]) -> impl Iterator<Item = Attribute> {
    let lists = attributes.iter().filter(|each| is_named(each, "cfg_attr"));
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    let lists = lists.filter_map(move |each| each.parse_args_with(parser).ok());
    let inner = lists.flat_map(|list| list.into_iter().skip(1));
    inner.map(|meta| parse_quote!(#[#meta]))
}

/// The `#[async_trait]` among the attributes of a trait or an `impl`.
pub fn async_trait(attributes: &[Attribute]) -> Option<Attribute> {
    let mut all = attributes.iter().cloned().chain(conditional(attributes));
    all.find(|each| is_named(each, "async_trait"))
}

/// What must hold for an item to be compiled: the inside of each `#[cfg]`, and `test` for a test.
pub fn conditions(attributes: &[Attribute]) -> impl Iterator<Item = Meta> {
    attributes.iter().filter_map(|each| match each {
        _ if is_named(each, "test") => Some(parse_quote!(test)),
        _ if is_named(each, "cfg") => condition(each.meta.require_list().ok()?.tokens.clone()),
        _ => None,
    })
}

/// Each kind of expression keeps its attributes in a field of its own, so they are read from the tokens.
pub fn of_statement(statement: &syn::Stmt) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let start = statement.to_token_stream().into_iter();
    let start = start.take_while(|it| !matches!(it, TokenTree::Ident(_)));
    leading.parse2(start.collect()).unwrap_or_default()
}

/// The inside of a `#[cfg]`, with `all()` for `true` and `any()` for `false`.
pub fn condition(tokens: TokenStream) -> Option<Meta> {
    fn spelled_out(tokens: TokenStream) -> TokenStream {
        let spell = |token| match token {
            TokenTree::Ident(word) if word == "true" => quote!(all()),
            TokenTree::Ident(word) if word == "false" => quote!(any()),
            TokenTree::Group(it) => {
                let mut group = Group::new(it.delimiter(), spelled_out(it.stream()));
                group.set_span(it.span());
                group.into_token_stream()
            }
            other => other.into(),
        };
        tokens.into_iter().flat_map(spell).collect()
    }
    let list = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(spelled_out(tokens));
    list.ok()?.into_iter().next()
}

/// Whether an attribute may be a macro that rewrites its function, as `#[tokio::main]` does.
pub fn may_rewrite(attribute: &Attribute) -> bool {
    const BUILT_IN: &str = "allow cfg cfg_attr cold deny deprecated doc expect forbid inline \
                            must_use no_mangle target_feature track_caller unsafe warn";
    let first = &attribute.path().segments[0].ident;
    let mut harmless = BUILT_IN.split(' ').chain(["clippy", "rustfmt"]);
    !harmless.any(|name| first == name)
}

/// Each file that a `#[path = ".."]` names, with the condition of the `cfg_attr` around it.
pub fn paths(attributes: &[Attribute]) -> Vec<(Option<Meta>, String)> {
    let path = |each: &Attribute| {
        let mut all = [each.clone()]
            .into_iter()
            .chain(conditional(from_ref(each)));
        let named = all.find(|it| is_named(it, "path"))?;
        let value = &named.meta.require_name_value().ok()?.value;
        let file: syn::LitStr = syn::parse2(value.to_token_stream()).ok()?;
        let list = each.meta.require_list().ok();
        Some((
            list.and_then(|it| condition(it.tokens.clone())),
            file.value(),
        ))
    };
    attributes.iter().filter_map(path).collect()
}
