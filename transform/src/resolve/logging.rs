//! The arguments of the macros of `log`, `tracing` and `slog`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident, LitStr, Token, ext::IdentExt, parse::ParseStream};

use super::format::Template;
use crate::ir::marker::Piece;
use crate::syntax::{self, tokens, tokens::Cursor};

/// Reads options such as `target: ..`, a level and a span's name, fields, and then a message.
pub fn parse(template: &mut Template, path: &syn::Path, input: ParseStream) -> syn::Result<()> {
    let macro_name = &*syntax::last_name(path).to_string();
    while input.peek(Ident) && input.peek2(Token![:]) && !input.peek2(Token![::]) {
        let (name, colon): (Ident, Token![:]) = (input.parse()?, input.parse()?);
        template.tokens(quote!(#name #colon));
        template.read(
            input,
            if name == "parent" {
                Template::value
            } else {
                option
            },
        )?;
    }
    let has_level = matches!(macro_name, "log" | "event" | "span");
    for _ in 0..usize::from(has_level) + usize::from(macro_name.ends_with("span")) {
        template.read(input, |template, it| template.literal_or(it, option))?;
    }
    template.formats |= macro_name.ends_with("span");
    if starts_with_logger(path, input) {
        template.read(input, Template::borrowed)?;
    }
    while !input.is_empty() {
        if input.peek(LitStr) && !input.peek2(Token![=]) {
            return template.format(input, true);
        }
        field(template, input)?;
        template.comma(input)?;
    }
    Ok(())
}

/// Whether the arguments have the option `parent: ..`.
pub fn has_parent(arguments: &TokenStream) -> bool {
    let is_option = |it: &Cursor| it.word(0).is_some_and(|it| it == "parent") && it.has(1, ':');
    tokens::cursors(arguments.clone()).iter().any(is_option)
}

/// Whether it is slog's `info!(self.log, ..)`. To tracing, that would be a field named after its value.
fn starts_with_logger(path: &syn::Path, input: ParseStream) -> bool {
    let name = match input.fork().parse() {
        Ok(Expr::Path(variable)) => variable.path.into_token_stream(),
        Ok(Expr::Field(field)) => field.member.into_token_stream(),
        _ => return false,
    };
    let name = name.to_string().to_lowercase();
    let last_word = name.rsplit('_').next();
    path.segments[0].ident == "slog" || matches!(last_word, Some("log" | "logger"))
}

/// A level or a target is `Copy`, and a logger is borrowed, so none of them is moved.
fn option(template: &mut Template, value: Expr) {
    match matches!(syntax::bare(&value), Expr::Field(_)) || syntax::ident_of(&value).is_some() {
        true => template.borrowed(value),
        false => template.value(value),
    }
}

/// `name = value`, or `name` alone, where a value may have a `%` or a `?` in front.
fn field(template: &mut Template, input: ParseStream) -> syn::Result<()> {
    let leading_sigil = sigil(input)?;
    let mut name = TokenStream::new();
    if input.peek(LitStr) {
        input.parse::<LitStr>()?.to_tokens(&mut name);
    } else {
        let parts = syn::punctuated::Punctuated::<Ident, Token![.]>::parse_separated_nonempty_with;
        parts(input, Ident::parse_any)?.to_tokens(&mut name);
    }
    if input.parse::<Option<Token![=]>>()?.is_some() {
        let sigil = sigil(input)?;
        template.formats = true;
        template.tokens(quote!(#name = #sigil));
        template.borrowed(input.parse()?);
    } else if leading_sigil.is_empty() && name.to_string() == "self" {
        return Err(input.error("`trace!(self, ..)` is a macro of the user's own"));
    } else {
        template.formats |= !leading_sigil.is_empty();
        let argument = template.argument(syntax::borrow(syn::parse2(name.clone())?, false));
        template.pieces.push(Piece::Field {
            name,
            sigil: leading_sigil,
            argument,
        });
    }
    Ok(())
}

fn sigil(input: ParseStream) -> syn::Result<TokenStream> {
    let display: Option<Token![%]> = input.parse()?;
    let debug: Option<Token![?]> = input.parse()?;
    Ok(quote!(#display #debug))
}
