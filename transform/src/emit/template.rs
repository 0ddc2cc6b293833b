//! Puts the user's syntax back together: a known macro, a `matches!`, a field's shorthand.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use crate::ir::marker::{self, Family, Known, Piece};
use crate::ir::place;
use crate::plan::Plan;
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

/// Whether it is a `pin!` whose temporary is in the frame.
pub fn pins_in_frame(plan: &Plan, known: &Known, arguments: &[Expr]) -> bool {
    known.family == Family::Pin
        && matches!(arguments, [Expr::Reference(it)] if place::is_hold(&plan.program, &it.expr))
}

fn pieces(list: &[Piece], arguments: &[Expr]) -> TokenStream {
    // The macro adds the `&`.
    let place = |index: usize| match &arguments[index] {
        Expr::Reference(reference) => (*reference.expr).clone(),
        saved => syntax::dereference(saved.clone()),
    };
    let is_same = |a: &dyn ToTokens, b: &TokenStream| quote!(#a).to_string() == b.to_string();
    let piece = |piece: &Piece| match piece {
        Piece::Tokens(tokens) => tokens.clone(),
        Piece::Group(group, inside) => syntax::regroup(group, pieces(inside, arguments)).into(),
        Piece::Value(index) => arguments[*index].to_token_stream(),
        Piece::Place(index) => place(*index).into_token_stream(),
        Piece::Capture(name, index) => match place(*index) {
            same if syntax::ident_of(&same).map(Ident::unraw) == Some(name.unraw()) => quote!(),
            place => quote!(, #name = #place),
        },
        Piece::Field {
            name,
            sigil,
            argument,
        } => match place(*argument) {
            same if is_same(&same, name) => quote!(#sigil #same),
            place => quote!(#name = #sigil #place),
        },
        Piece::Message { original, .. } if is_same(&arguments[0], original) => quote!(),
        Piece::Message { text, .. } if text.contains(['{', '}']) => quote!(, "{}", #text),
        Piece::Message { text, .. } => quote!(, #text),
    };
    list.iter().map(piece).collect()
}

/// Writes again as the user did what name resolution has spelled out.
pub fn restore(expr: &mut Expr) {
    match expr {
        Expr::Match(choice) => {
            if let Some(path) = marker::take_note::<syn::Path>(&mut choice.attrs, marker::MATCHES)
                && let [arm, _] = choice.arms.as_slice()
                && matches!(*arm.body, Expr::Lit(_))
            {
                let (value, pat) = (&choice.expr, &arm.pat);
                let guard = arm.guard.iter().map(|(_, guard)| guard);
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
        Expr::Field(field) => bracket_dereference(&mut field.base),
        Expr::Index(index) => bracket_dereference(&mut index.expr),
        _ => {}
    }
}

/// syn would add the parentheses of `(*list)[0]` too, but with the attribute's span.
fn bracket_dereference(base: &mut Expr) {
    if let Expr::Unary(unary) = base
        && let syn::UnOp::Deref(star) = unary.op
    {
        let brackets = syn::parse_quote_spanned!(star.span=> (_));
        *base = syntax::fill(brackets, [syntax::take(base)]);
    }
}
