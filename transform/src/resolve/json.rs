//! The arguments of `serde_json::json!`, which borrows each value and consumes each key.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Token};

use super::format::Template;
use crate::ir::marker::Piece;

/// Reads `null`, an array, an object, or any other expression.
pub fn value(template: &mut Template, input: ParseStream) -> syn::Result<()> {
    let ahead = input.fork();
    let first: TokenTree = ahead.parse()?;
    let is_alone = ahead.is_empty() || ahead.peek(Token![,]);
    match first {
        TokenTree::Group(group)
            if is_alone && matches!(group.delimiter(), Delimiter::Brace | Delimiter::Bracket) =>
        {
            let outside = std::mem::take(&mut template.pieces);
            let is_object = group.delimiter() == Delimiter::Brace;
            (|input: ParseStream| entries(template, input, is_object)).parse2(group.stream())?;
            let inside = std::mem::replace(&mut template.pieces, outside);
            template.pieces.push(Piece::Group(group, inside));
        }
        TokenTree::Ident(word) if is_alone && word == "null" => template.tokens(word),
        _ => {
            match input.parse()? {
                literal @ Expr::Lit(_) => template.tokens(literal),
                value => template.borrowed(value),
            }
            return Ok(());
        }
    }
    input.parse::<TokenTree>().map(drop)
}

fn entries(template: &mut Template, input: ParseStream, is_object: bool) -> syn::Result<()> {
    while !input.is_empty() {
        if is_object {
            key(template, input)?;
        }
        value(template, input)?;
        template.comma(input)?;
    }
    Ok(())
}

fn key(template: &mut Template, input: ParseStream) -> syn::Result<()> {
    let mut tokens = TokenStream::new();
    while !input.peek(Token![:]) || input.peek(Token![::]) {
        match input.parse::<Option<Token![::]>>()? {
            Some(colons) => quote::ToTokens::to_tokens(&colons, &mut tokens),
            None => tokens.extend([input.parse::<TokenTree>()?]),
        }
    }
    match syn::parse2(tokens)? {
        literal @ Expr::Lit(_) => template.tokens(literal),
        key => template.value(key),
    }
    template.tokens(input.parse::<Token![:]>()?);
    Ok(())
}
