//! The arguments of `serde_json::json!`, which borrows each value and consumes each key.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Token, parse::ParseStream, parse::Parser};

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
        _ => return (input.parse()).map(|value| template.literal_or(value, Template::borrowed)),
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

/// Reads up to the colon, which the `::` of a path is not.
fn key(template: &mut Template, input: ParseStream) -> syn::Result<()> {
    let mut tokens = TokenStream::new();
    while !input.peek(Token![:]) || input.peek(Token![::]) {
        match input.parse::<Option<Token![::]>>()? {
            Some(colons) => quote::ToTokens::to_tokens(&colons, &mut tokens),
            None => tokens.extend([input.parse::<TokenTree>()?]),
        }
    }
    template.literal_or(syn::parse2(tokens)?, Template::value);
    template.tokens(input.parse::<Token![:]>()?);
    Ok(())
}
