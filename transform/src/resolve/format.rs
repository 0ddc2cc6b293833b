//! Reads a macro's arguments into a template, and finds the variables in a format string.

use quote::{ToTokens, quote};
use syn::{Expr, ExprLit, Ident, Lit, Token, ext::IdentExt, parse::ParseStream};

use crate::ir::{Shape, marker::Piece};
use crate::syntax::tokens::{captures, shows_address};
use crate::syntax::{self, bare};

/// A macro's tokens, with its expressions taken out.
#[derive(Default)]
pub struct Template {
    pub pieces: Vec<Piece>,
    pub arguments: Vec<Expr>,
    /// It has a format string or a log field, and so is likely what its name says.
    pub formats: bool,
    pub shows_address: bool,
    /// The arguments from this one on may be skipped, as the message of an `assert!` is.
    pub lazy_from: Option<usize>,
    pub result: Option<Shape>,
}

impl Template {
    pub fn tokens(&mut self, tokens: impl ToTokens) {
        self.pieces.push(Piece::Tokens(tokens.to_token_stream()));
    }

    /// Adds an argument, and gives its number.
    pub fn argument(&mut self, expr: Expr) -> usize {
        self.arguments.push(expr);
        self.arguments.len() - 1
    }

    pub fn value(&mut self, expr: Expr) {
        let number = self.argument(expr);
        self.pieces.push(Piece::Value(number));
    }

    pub fn borrowed(&mut self, expr: Expr) {
        let number = self.argument(syntax::borrow(expr, false));
        self.pieces.push(Piece::Place(number));
    }

    /// A literal stays among the tokens, since a macro may ask for one. Anything else goes `otherwise`.
    pub fn literal_or(&mut self, expr: Expr, otherwise: fn(&mut Template, Expr)) {
        match expr {
            Expr::Lit(_) => self.tokens(expr),
            _ => otherwise(self, expr),
        }
    }

    /// Reads an expression that the macro takes in this `way`, and the comma after it.
    pub fn read(&mut self, input: ParseStream, way: fn(&mut Template, Expr)) -> syn::Result<bool> {
        way(self, input.parse()?);
        self.comma(input)
    }

    /// Reads a comma, unless the input has ended. Says whether more follows.
    pub fn comma(&mut self, input: ParseStream) -> syn::Result<bool> {
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        if !input.is_empty() {
            self.tokens(quote!(,));
        }
        Ok(!input.is_empty())
    }

    /// Reads a format string and its arguments. Some macros take a value in place of the string.
    pub fn format(&mut self, input: ParseStream, captures_alone: bool) -> syn::Result<()> {
        if input.is_empty() {
            return Ok(());
        }
        let first: Expr = input.parse()?;
        let mut captured = Vec::new();
        match bare(&first) {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => {
                captured = captures(&text.value(), text.span());
                self.formats = true;
                self.shows_address = shows_address(&text.value());
                self.tokens(first);
            }
            Expr::Macro(call) if call.mac.path.is_ident("concat") => self.tokens(first),
            _ => self.value(first),
        }
        let mut alone = true;
        while self.comma(input)? {
            alone = false;
            if input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
                let name = input.call(Ident::parse_any)?;
                input.parse::<Token![=]>()?;
                captured.retain(|other| other.unraw() != name.unraw());
                self.tokens(quote!(#name =));
            }
            self.borrowed(input.parse()?);
        }
        for name in captured.into_iter().filter(|_| captures_alone || !alone) {
            let number = self.argument(syntax::borrow(syntax::path(name.clone()), false));
            self.pieces.push(Piece::Capture(name, number));
        }
        Ok(())
    }
}
