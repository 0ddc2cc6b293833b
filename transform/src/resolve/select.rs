//! `select!` and `join!`, of tokio and of futures.
//!
//! The macro itself stays, in an `async` block that the machine awaits as one opaque suspension
//! point. A `select!` only reports there which branch won: its handlers become a `match`, so that
//! their awaits, `return`, `?`, `break` and `continue` are ordinary code.

use heck::ToUpperCamelCase;
use quote::quote;
use syn::{Expr, Ident, Pat, Token, ext::IdentExt, parse::ParseStream, parse_quote};

use super::{Resolver, format::Template};
use crate::ir::marker::{Family, Marker, Piece};
use crate::ir::{Choice, pattern, query};
use crate::syntax::{self, last_name};

/// What stands before a `=>`.
enum Head {
    /// `pattern = future, if condition`, where the condition is the template's argument with that number.
    Future(Box<(Pat, Expr)>, Option<usize>),
    /// tokio's `else`, or futures' `complete` or `default`.
    Word(Ident),
}

impl Resolver<'_> {
    pub(super) fn join(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let mut template = biased(input)?;
        while !input.is_empty() {
            template.read(input, Template::value)?;
        }
        self.combinator(call, template)
    }

    /// `select! { Some(job) = jobs.recv() => run(job).await }` becomes
    ///
    /// ```text
    /// match select! { won @ (Some(_)) = jobs.recv() => Select::Recv(won) } {
    ///     Select::Recv(Some(job)) => run(job).await,
    /// }
    /// ```
    pub(super) fn select(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let (mut template, mut branches, mut lines) = (biased(input)?, Vec::new(), Vec::new());
        while !input.is_empty() {
            lines.push(syntax::line(input.span()));
            branches.push(branch(&mut template, input)?);
        }
        let (krate, span) = (&call.path.segments[0].ident, last_name(&call.path).span());
        let is_futures = krate.to_string().starts_with("futures")
            || last_name(&call.path) == "select_biased"
            || (branches.iter()).any(|(head, _)| matches!(head, Head::Word(it) if it != "else"));
        let borrows = (is_futures || krate == "tokio").then_some(is_futures);
        let won = self.program.names.word("won");
        let name = self.program.names.fresh("Select");
        let (mut variants, mut arms, mut may_fail) = (Vec::new(), Vec::new(), false);
        for (head, handler) in branches {
            let is_taken = |name: &str| variants.iter().any(|it: &(Ident, _)| it.0 == name);
            let variant = syntax::unused_name(&stem_of(&head), is_taken);
            variants.push((variant.clone(), matches!(head, Head::Future(..))));
            match head {
                Head::Future(parts, condition) => {
                    let (pat, future) = *parts;
                    let mut test = pat.clone();
                    pattern::remove_names(&mut test, |name| self.is_binding(name, true));
                    may_fail |= !pattern::always_matches(&test);
                    let test = (!matches!(test, Pat::Wild(_))).then(|| quote!(@ (#test)));
                    template.tokens(quote!(#won #test =));
                    template.value(self.selected(future, borrows)?);
                    if let Some(condition) = condition {
                        template.tokens(quote!(, if));
                        template.pieces.push(Piece::Value(condition));
                    }
                    template.tokens(quote!(=> #name::#variant(#won),));
                    arms.push(quote!(#name::#variant(#pat) => #handler,));
                }
                Head::Word(word) => {
                    template.tokens(quote!(#word => #name::#variant,));
                    arms.push(quote!(#name::#variant => #handler,));
                }
            }
        }
        let winner = self.combinator(call, template)?;
        self.program.choices.push(Choice {
            name,
            span,
            variants,
            lines,
        });
        // `select!` has tested the pattern already.
        let never = may_fail.then(|| self.program.never()).into_iter();
        let keyword = Token![match](span);
        Ok(parse_quote!(#keyword #winner { #(#arms)* #(_ => #never)* }))
    }

    /// futures' `select!` `borrows` a future that is a variable, where tokio's moves it.
    fn selected(&self, future: Expr, borrows: Option<bool>) -> syn::Result<Expr> {
        let var = syntax::ident_of(&future).and_then(|name| self.scopes.find(name));
        // Only a `mut` variable can be borrowed so, and to a pinned reference it makes no difference.
        let Some(var) = var.filter(|&var| self.program[var].mutable) else {
            return Ok(future);
        };
        match borrows.or(self.program[var].is_made_by("pin").then_some(true)) {
            Some(true) => Ok(syntax::borrow(future, true)),
            Some(false) => Ok(future),
            None => Err(syn::Error::new_spanned(future, "it may be either crate's")),
        }
    }

    fn combinator(&mut self, call: &syn::Macro, mut template: Template) -> syn::Result<Expr> {
        // The `?` of `join!(open(path?))` would act on our `async` block, and not on the function.
        if (template.arguments.iter()).any(|future| query::contains(future, syntax::is_jump)) {
            return Err(syn::Error::new_spanned(call, "a future's expression jumps"));
        }
        template.lazy_from = Some(0);
        let running = self.known(call, template, Family::Closed)?;
        if self.depth > 0 {
            return Ok(running);
        }
        let name = last_name(&call.path).clone();
        let keyword = Token![await](name.span());
        let future = self.program.mark(Marker::Combinator(name), [running]);
        Ok(parse_quote!(#future.#keyword))
    }
}

/// A template that starts with the `biased;` of the input, if it has that.
fn biased(input: ParseStream) -> syn::Result<Template> {
    let mut template = Template::default();
    if input.peek(Ident) && input.peek2(Token![;]) {
        template.tokens(input.parse::<Ident>()?);
        template.tokens(input.parse::<Token![;]>()?);
    }
    Ok(template)
}

/// Its condition becomes an argument at once, since every condition is evaluated before any future.
fn branch(template: &mut Template, input: ParseStream) -> syn::Result<(Head, Expr)> {
    let head = if input.peek2(Token![=>]) {
        Head::Word(input.call(Ident::parse_any)?)
    } else {
        let pat = Pat::parse_multi_with_leading_vert(input)?;
        let (_, future): (Token![=], Expr) = (input.parse()?, input.parse()?);
        let condition = match input.parse::<Option<Token![,]>>()? {
            Some(_) => Some(input.parse::<Token![if]>().and_then(|_| input.parse())?),
            None => None,
        };
        Head::Future(
            Box::new((pat, future)),
            condition.map(|it| template.argument(it)),
        )
    };
    input.parse::<Token![=>]>()?;
    let handler = Expr::parse_with_earlier_boundary_rule(input)?;
    input.parse::<Option<Token![,]>>()?;
    Ok((head, handler))
}

/// What to call a branch's variant: `Recv` for `jobs.recv()`.
fn stem_of(head: &Head) -> String {
    let name = match head {
        Head::Future(parts, _) => syntax::maker_of(&parts.1),
        Head::Word(word) => Some(word),
    };
    let stem = name.map(|name| name.unraw().to_string().to_upper_camel_case());
    let stem = stem.filter(|stem| stem.starts_with(char::is_uppercase) && stem != "Self");
    stem.unwrap_or("Branch".to_owned())
}
