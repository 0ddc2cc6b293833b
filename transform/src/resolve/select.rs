//! `select!` and `join!`, of tokio and of futures.
//!
//! The macro itself stays, in an `async` block that the machine awaits as one opaque suspension
//! point. A `select!` only reports there which branch won: its handlers become a `match`, so that
//! their awaits, `return`, `?`, `break` and `continue` are ordinary code.

use crate::ir::Choice;
use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Pat, Token, parse_quote};

use super::Resolver;
use super::format::Template;
use crate::ir::Shape;
use crate::ir::marker::{Family, Marker, Piece};
use crate::ir::query;
use crate::syntax::{self, last_name};

struct Branch {
    /// `pattern = future, if condition`, or else a word such as `else` or `complete`.
    head: Result<(Pat, Expr, Option<Expr>), Ident>,
    handler: Expr,
}

impl Resolver<'_> {
    pub(super) fn join(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let mut template = Template::default();
        template.tokens(biased(input)?);
        while !input.is_empty() {
            template.value(input.parse()?);
            template.comma(input)?;
        }
        self.combinator(call, template)
    }

    pub(super) fn select(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let mut template = Template::default();
        template.tokens(biased(input)?);
        let mut branches = Vec::new();
        while !input.is_empty() {
            branches.push(branch(input)?);
        }
        let is_futures = call.path.segments[0]
            .ident
            .to_string()
            .starts_with("futures")
            || last_name(&call.path) == "select_biased"
            || branches
                .iter()
                .any(|branch| branch.head.as_ref().is_err_and(|word| word != "else"));
        let borrows = (is_futures || call.path.segments[0].ident == "tokio").then_some(is_futures);
        // Every condition is evaluated before any future.
        let conditions: Vec<Option<usize>> = (branches.iter())
            .map(|branch| branch.head.as_ref().ok()?.2.clone())
            .map(|condition| Some(template.argument(condition?)))
            .collect();
        let (won, name) = (
            self.program.names.word("won"),
            self.program.names.fresh("Select"),
        );
        let (mut variants, mut may_fail) = (Vec::new(), false);
        let mut arms = Vec::new();
        for (Branch { head, handler }, condition) in branches.into_iter().zip(conditions) {
            let variant = variant_for(&head, &variants);
            variants.push((variant.clone(), head.is_ok()));
            let (output, pat) = match head {
                Ok((pat, future, _)) => {
                    let test = self.without_bindings(pat.clone());
                    may_fail |= !always_matches(&test);
                    template.tokens(if matches!(test, Pat::Wild(_)) {
                        quote!(#won =)
                    } else {
                        quote!(#won @ (#test) =)
                    });
                    self.selected(&mut template, future, borrows)?;
                    if let Some(condition) = condition {
                        template.tokens(quote!(, if));
                        template.pieces.push(Piece::Value(condition));
                    }
                    (quote!((#won)), quote!((#pat)))
                }
                Err(word) => {
                    template.tokens(word);
                    (quote!(), quote!())
                }
            };
            template.tokens(quote!(=> #name::#variant #output,));
            arms.push(quote!(#name::#variant #pat => #handler,));
        }
        let winner = self.combinator(call, template)?;
        let span = last_name(&call.path).span();
        self.program.choices.push(Choice {
            name,
            span,
            variants,
        });
        // `select!` has tested the pattern already.
        let never = may_fail.then(|| self.program.never()).into_iter();
        let keyword = Token![match](last_name(&call.path).span());
        Ok(parse_quote!(#keyword #winner { #(#arms)* #(_ => #never)* }))
    }

    /// futures' `select!` borrows a future that is a variable, where tokio's moves it.
    fn selected(
        &mut self,
        template: &mut Template,
        future: Expr,
        borrows: Option<bool>,
    ) -> syn::Result<()> {
        let variable = syntax::ident_of(&future)
            .and_then(|name| self.scopes.find(name))
            .map(|var| &self.program[var]);
        // Only a `mut` variable can be borrowed so, and to a pinned reference it makes no difference.
        let Some(variable) = variable.filter(|variable| variable.mutable) else {
            template.value(future);
            return Ok(());
        };
        let is_pinned = matches!(variable.origin.clone().map(syn::parse2), Some(Ok(Expr::Macro(call))) if last_name(&call.mac.path) == "pin");
        match borrows.or(is_pinned.then_some(true)) {
            Some(true) => template.value(syntax::borrow(future, true)),
            Some(false) => template.value(future),
            None => {
                return Err(syn::Error::new_spanned(
                    future,
                    "it could be either crate's macro",
                ));
            }
        }
        Ok(())
    }

    fn combinator(&mut self, call: &syn::Macro, template: Template) -> syn::Result<Expr> {
        // These would act on the `async` block, and not on the function.
        let jumps = |expr: &Expr| {
            matches!(
                expr,
                Expr::Try(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_)
            )
        };
        if template
            .arguments
            .iter()
            .any(|argument| query::contains(argument, jumps))
        {
            return Err(syn::Error::new_spanned(call, "a future's expression jumps"));
        }
        let running = self.known(call, template, Family::Closed, 0, Shape::Unknown)?;
        if self.depth > 0 {
            return Ok(running);
        }
        let name = last_name(&call.path).clone();
        let keyword = Token![await](name.span());
        let future = self.program.mark(Marker::Combinator(name), [running]);
        Ok(parse_quote!(#future.#keyword))
    }

    fn without_bindings(&self, mut pat: Pat) -> Pat {
        struct Blanker<'a, 'b>(&'a Resolver<'b>);
        impl VisitMut for Blanker<'_, '_> {
            fn visit_pat_mut(&mut self, pat: &mut Pat) {
                visit_mut::visit_pat_mut(self, pat);
                if let Pat::Ident(name) = pat
                    && self.0.is_binding(name)
                {
                    *pat = name
                        .subpat
                        .take()
                        .map_or_else(|| parse_quote!(_), |(_, inner)| *inner);
                }
            }
            fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
                field.colon_token.get_or_insert_default();
                self.visit_pat_mut(&mut field.pat);
            }
        }
        Blanker(self).visit_pat_mut(&mut pat);
        pat
    }
}

fn biased(input: ParseStream) -> syn::Result<TokenStream> {
    if !(input.peek(Ident) && input.peek2(Token![;])) {
        return Ok(quote!());
    }
    let (word, semicolon): (Ident, Token![;]) = (input.parse()?, input.parse()?);
    Ok(quote!(#word #semicolon))
}

fn branch(input: ParseStream) -> syn::Result<Branch> {
    let head = if input.peek2(Token![=>]) {
        Err(input.call(Ident::parse_any)?)
    } else {
        let pat = Pat::parse_multi_with_leading_vert(input)?;
        let (_, future): (Token![=], Expr) = (input.parse()?, input.parse()?);
        let condition = match input.parse::<Option<Token![,]>>()? {
            Some(_) => Some(input.parse::<Token![if]>().and_then(|_| input.parse())?),
            None => None,
        };
        Ok((pat, future, condition))
    };
    input.parse::<Token![=>]>()?;
    let handler = Expr::parse_with_earlier_boundary_rule(input)?;
    input.parse::<Option<Token![,]>>()?;
    Ok(Branch { head, handler })
}

fn always_matches(test: &Pat) -> bool {
    match test {
        Pat::Tuple(tuple) => tuple.elems.iter().all(always_matches),
        test => matches!(test, Pat::Wild(_)),
    }
}

/// A variant that is named after the branch's future, and unlike the `others`.
fn variant_for(head: &Result<(Pat, Expr, Option<Expr>), Ident>, others: &[(Ident, bool)]) -> Ident {
    let name = match head {
        Ok((_, future, _)) => syntax::maker_of(future),
        Err(word) => Some(word),
    };
    let stem = name.map(|name| name.unraw().to_string().to_upper_camel_case());
    let stem = stem.filter(|stem| stem.starts_with(char::is_uppercase) && stem != "Self");
    let stem = stem.as_deref().unwrap_or("Branch");
    syntax::unused_name(stem, |name| others.iter().any(|(other, _)| other == name))
}
