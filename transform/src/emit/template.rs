//! Puts the user's syntax back together: a known macro, a `matches!`, a field's shorthand.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;
use syn::ext::IdentExt;

use crate::ir::marker::{self, Known, Piece};
use crate::syntax;

/// The macro with these arguments, which have been rewritten already.
pub fn known(known: &Known, arguments: &[Expr]) -> Expr {
    let mut mac = known.call.clone();
    mac.tokens = pieces(&known.pieces, arguments);
    Expr::Macro(syn::ExprMacro {
        attrs: Vec::new(),
        mac,
    })
}

fn pieces(list: &[Piece], arguments: &[Expr]) -> TokenStream {
    // The macro adds the `&`.
    let place = |index: usize| match &arguments[index] {
        Expr::Reference(reference) => (*reference.expr).clone(),
        saved => syntax::dereference(saved.clone()),
    };
    let piece = |piece: &Piece| match piece {
        Piece::Tokens(tokens) => tokens.clone(),
        Piece::Group(group, inside) => syntax::regroup(group, pieces(inside, arguments)).into(),
        Piece::Value(index) => arguments[*index].to_token_stream(),
        Piece::Place(index) => place(*index).into_token_stream(),
        Piece::Capture(name, index) => match place(*index) {
            same if syntax::ident_of(&same).is_some_and(|same| same.unraw() == name.unraw()) => {
                TokenStream::new()
            }
            place => quote!(, #name = #place),
        },
        Piece::Field {
            name,
            sigil,
            argument,
        } => match place(*argument).into_token_stream() {
            same if same.to_string() == name.to_string() => quote!(#sigil #same),
            place => quote!(#name = #sigil #place),
        },
        Piece::Message { original, .. }
            if arguments[0].to_token_stream().to_string() == original.to_string() =>
        {
            TokenStream::new()
        }
        Piece::Message { text, .. } if text.contains(['{', '}']) => quote!(, "{}", #text),
        Piece::Message { text, .. } => quote!(, #text),
    };
    list.iter().map(piece).collect()
}

/// Writes again as the user did what name resolution has spelled out.
pub fn restore(expr: &mut Expr) {
    match expr {
        Expr::Match(choice) => {
            let Some(path) = marker::take_written_as(choice) else {
                return;
            };
            if let [
                syn::Arm {
                    pat, guard, body, ..
                },
                _,
            ] = choice.arms.as_slice()
                && matches!(**body, Expr::Lit(_))
            {
                let (value, guard) = (&choice.expr, guard.iter().map(|(_, guard)| guard));
                *expr = syn::parse_quote!(#path!(#value, #pat #(if #guard)*));
            }
        }
        Expr::Path(path) => _ = marker::take_lasting(path),
        Expr::ForLoop(syn::ExprForLoop { attrs, .. }) => _ = crate::ir::take_tag(attrs),
        Expr::Struct(literal) => {
            for field in &mut literal.fields {
                if let (syn::Member::Named(member), Some(name)) =
                    (&mut field.member, syntax::ident_of(&field.expr))
                    && member == name
                {
                    (*member, field.colon_token) = (name.clone(), None);
                }
            }
        }
        // syn would add these parentheses too, but with the attribute's span.
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. }) => {
            if let Expr::Unary(syn::ExprUnary {
                op: syn::UnOp::Deref(star),
                ..
            }) = **base
            {
                let (paren_token, expr) =
                    (syn::token::Paren(star.span), Box::new(syntax::take(base)));
                **base = Expr::Paren(syn::ExprParen {
                    attrs: Vec::new(),
                    paren_token,
                    expr,
                });
            }
        }
        _ => {}
    }
}
