//! Goes from a token, which is all that a machine knows of a place, to the expression around it.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Token};

use super::functions::Function;

/// Where each expression stands and what it makes, outer ones first.
pub struct Expressions(Vec<(Span, Option<TokenStream>)>);

impl Expressions {
    /// Those of a function's body.
    pub fn of(function: &Function) -> Expressions {
        let mut expressions = Expressions(Vec::new());
        expressions.visit_block(&function.item.block);
        expressions
    }

    /// The innermost expression around a token. For the keyword `for`, what the loop iterates over.
    pub fn around(&self, inner: Span) -> Option<TokenStream> {
        let encloses = |outer: Span| outer.start() <= inner.start() && inner.end() <= outer.end();
        self.0.iter().rfind(|(span, _)| encloses(*span))?.1.clone()
    }
}

impl Visit<'_> for Expressions {
    fn visit_expr(&mut self, expression: &Expr) {
        let made = match expression {
            Expr::ForLoop(repeat) => &repeat.expr,
            _ => expression,
        };
        self.0
            .push((expression.span(), Some(made.to_token_stream())));
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        // What cannot be parsed in there must not be taken for the whole macro.
        self.0.push((call.delimiter.span().join(), None));
        if let Ok(arguments) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            return arguments.iter().for_each(|each| self.visit_expr(each));
        }
        // The handlers of a `select!`.
        for token in call.tokens.clone() {
            if matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
                && let Ok(block) = syn::parse2(token.into())
            {
                self.visit_block(&block);
            }
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
