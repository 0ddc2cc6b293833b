//! `#[cfg]` inside the function, which a macro cannot evaluate.
//!
//! The function is written out twice for each condition, once with the code and once without, each
//! under a `#[cfg]` of its own and with the attribute again. rustc expands only the one that holds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, FnArg, ItemFn, Pat, Stmt};

use crate::syntax::{attributes, tokens};

/// The two versions of the function, if it has a condition inside.
pub fn split(krate: &syn::Path, arguments: &TokenStream, function: &ItemFn) -> Option<TokenStream> {
    let (mut first, mut with, mut without) = (None, function.clone(), function.clone());
    for (version, holds) in [(&mut with, true), (&mut without, false)] {
        settle(version, &mut |condition| {
            let first = first.get_or_insert_with(|| condition.clone());
            (first.to_string() == condition.to_string()).then_some(holds)
        });
    }
    let first = first?;
    Some(quote! {
        #[cfg(#first)] #[#krate::suspend(#arguments)] #with
        #[cfg(not(#first))] #[#krate::suspend(#arguments)] #without
    })
}

/// Settles every condition for a view, which has no build to ask: each holds, unless it is a `not`.
pub fn assume(function: &mut ItemFn) {
    settle(function, &mut |condition| {
        let text = condition.to_string().replace(' ', "");
        Some(text != "false" && text != "any()" && !text.starts_with("not("))
    });
}

/// Refuses a condition that could not be settled, since the passes would count its code as on.
pub fn check_settled(body: &syn::Block) -> syn::Result<()> {
    struct Finder(syn::Result<()>);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            if tokens::has_cfg(quote!(#attribute)) {
                let message = "`#[suspend]` cannot evaluate this condition: put a plain `#[cfg]` on \
                    the whole statement";
                self.0 = Err(syn::Error::new_spanned(attribute, message));
            }
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut finder = Finder(Ok(()));
    syn::visit::Visit::visit_block(&mut finder, body);
    finder.0
}

/// Applies each condition that `holds` has an answer for.
fn settle(function: &mut ItemFn, holds: &mut dyn FnMut(&TokenStream) -> Option<bool>) {
    let mut settler = Settler(holds);
    settler.retain(&mut function.sig.inputs, |input| match input {
        FnArg::Receiver(receiver) => Some(&mut receiver.attrs),
        FnArg::Typed(typed) => Some(&mut typed.attrs),
    });
    settler.visit_block_mut(&mut function.block);
}

struct Settler<'a>(&'a mut dyn FnMut(&TokenStream) -> Option<bool>);

impl Settler<'_> {
    /// Whether the code under these attributes stays.
    fn keeps(&mut self, attributes: &mut Vec<Attribute>) -> bool {
        let mut kept = true;
        attributes.retain(|attribute| {
            let answer = match &attribute.meta {
                syn::Meta::List(list) if list.path.is_ident("cfg") => (self.0)(&list.tokens),
                _ => None,
            };
            kept &= answer != Some(false);
            answer.is_none()
        });
        kept
    }

    fn retain<T, P: Default>(&mut self, list: &mut Punctuated<T, P>, attributes: Attributes<T>) {
        let mut pairs = Vec::from_iter(std::mem::take(list).into_pairs());
        pairs.retain_mut(|pair| attributes(pair.value_mut()).is_none_or(|it| self.keeps(it)));
        list.extend(pairs);
    }
}

/// Finds the attributes of a piece of syntax, if it can have any.
type Attributes<T> = fn(&mut T) -> Option<&mut Vec<Attribute>>;

impl VisitMut for Settler<'_> {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain_mut(|stmt| match stmt {
            Stmt::Local(local) => self.keeps(&mut local.attrs),
            Stmt::Macro(call) => self.keeps(&mut call.attrs),
            Stmt::Expr(expr, _) => attributes(expr).is_none_or(|it| self.keeps(it)),
            Stmt::Item(_) => true,
        });
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Array(array) => self.retain(&mut array.elems, attributes),
            Expr::Tuple(tuple) => self.retain(&mut tuple.elems, attributes),
            Expr::Call(call) => self.retain(&mut call.args, attributes),
            Expr::MethodCall(call) => self.retain(&mut call.args, attributes),
            Expr::Struct(it) => self.retain(&mut it.fields, |field| Some(&mut field.attrs)),
            Expr::Match(choice) => choice.arms.retain_mut(|arm| self.keeps(&mut arm.attrs)),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        if let Pat::Struct(named) = pat {
            self.retain(&mut named.fields, |field| Some(&mut field.attrs));
        }
        visit_mut::visit_pat_mut(self, pat);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
