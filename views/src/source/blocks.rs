//! Makes up a function around an `async` block or closure, since the transform takes only those.

use std::collections::BTreeMap;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Block, Expr, FnArg, Ident, ItemFn, Pat, Stmt, Token, Type, parse_quote};

use super::extent::Extent;
use super::outline::{Outline, Usage};

/// Stands for each type that the source does not spell out.
pub const INFERRED: &str = "Inferred";

/// The function for a block. What it captures from the body `around` it becomes its parameters.
pub fn of_block(block: &syn::ExprAsync, around: &Outline) -> ItemFn {
    let captures = captures(Extent::of(block), block.capture.is_some(), around);
    function(block.async_token.span, captures, block.block.clone())
}

/// The function for an `async` closure: its captures, and then its own parameters.
pub fn of_closure(closure: &syn::ExprClosure, around: &Outline) -> ItemFn {
    let inferred = inferred();
    let mut inputs = captures(Extent::of(closure), closure.capture.is_some(), around);
    inputs.extend(closure.inputs.iter().map(|pattern| match pattern {
        Pat::Type(typed) => FnArg::Typed(typed.clone()),
        _ => parse_quote!(#pattern: #inferred),
    }));
    let body = match &*closure.body {
        Expr::Block(body) if body.label.is_none() => body.block.clone(),
        body => Block {
            brace_token: syn::token::Brace(body.span()),
            stmts: vec![Stmt::Expr(body.clone(), None)],
        },
    };
    function(closure.asyncness.span(), inputs, body)
}

fn function(keyword: Span, inputs: Vec<FnArg>, body: Block) -> ItemFn {
    let inferred = inferred();
    let (name, fn_token) = (Ident::new("block", keyword), Token![fn](keyword));
    let mut item: ItemFn = parse_quote!(async #fn_token #name(#(#inputs),*) -> #inferred {});
    *item.block = body;
    item
}

/// A parameter for each variable that is declared outside `extent` and used inside.
fn captures(extent: Extent, moves: bool, around: &Outline) -> Vec<FnArg> {
    let inferred = inferred();
    let mut by_value = BTreeMap::new();
    for mention in around.mentions_in(extent) {
        if !extent.contains(Extent::of(&around.bindings[mention.binding].name)) {
            *by_value.entry(mention.binding).or_insert(moves) |= mention.usage == Usage::Value;
        }
    }
    let parameter = |(binding, by_value): (usize, bool)| {
        let binding = &around.bindings[binding];
        let name = &binding.name;
        let ty: Type = match &binding.written_type {
            Some(ty) if by_value || binding.is_reference() => ty.clone(),
            _ if by_value && !binding.is_reference() => parse_quote!(#inferred),
            _ => parse_quote!(&mut #inferred),
        };
        parse_quote!(mut #name: #ty)
    };
    by_value.into_iter().map(parameter).collect()
}

fn inferred() -> Ident {
    Ident::new(INFERRED, Span::call_site())
}
