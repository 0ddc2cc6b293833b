//! Destructuring assignment, spelled out as rustc does: a `let`, then one assignment for each place.
//!
//! `(a, b.c) = pair` is `{ let (new_a, new_c) = pair; a = new_a; b.c = new_c; }`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ext::IdentExt, parse_quote};

use super::Resolver;
use crate::syntax::{bare, is_constructor, maker_of};

pub fn destructures(left: &Expr) -> bool {
    match bare(left) {
        Expr::Call(call) => is_constructor(&call.func),
        Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Infer(_) => true,
        _ => false,
    }
}

impl Resolver<'_> {
    pub(super) fn destructuring_assignment(&mut self, assignment: &syn::ExprAssign) -> Expr {
        let mut assignments = Vec::new();
        let pat = self.assignee(&assignment.left, &mut assignments);
        let value = &assignment.right;
        parse_quote!({ let #pat = #value; #(#assignments)* })
    }

    fn assignee(&mut self, left: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        let mut part = |part: &Expr| self.assignee(part, assignments);
        match bare(left) {
            Expr::Infer(_) => quote!(_),
            Expr::Range(_) => quote!(..),
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(part);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = array.elems.iter().map(part);
                quote!([#(#parts),*])
            }
            Expr::Call(call) if is_constructor(&call.func) => {
                let (name, parts) = (&call.func, call.args.iter().map(part));
                quote!(#name(#(#parts),*))
            }
            Expr::Struct(literal) => {
                let (name, dots) = (&literal.path, literal.dot2_token);
                let members = literal.fields.iter().map(|field| &field.member);
                let parts = literal.fields.iter().map(|field| part(&field.expr));
                quote!(#name { #(#members: #parts,)* #dots })
            }
            place => {
                let name = maker_of(place).map_or("part".to_owned(), |it| it.unraw().to_string());
                let part = self.program.names.fresh(&format!("new_{name}"));
                assignments.push(quote!(#place = #part;));
                quote!(#part)
            }
        }
    }
}
