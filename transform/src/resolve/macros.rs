//! The macros whose meaning is known: those of std, and the common ones of the ecosystem.
//!
//! Each becomes a marker or plain syntax, not yet resolved. One that does not fit its usual
//! grammar is left to `unknown`, which is right for any macro.

use std::collections::VecDeque;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Pat, Stmt, Token, parse_quote};

use super::format::Template;
use super::{Resolver, json, logging};
use crate::ir::Guess;
use crate::ir::Shape;
use crate::ir::marker::{Family, INERT_MACROS, Known, Marker, Piece};
use crate::syntax::lists;
use crate::syntax::{self, last_name};

const LOGS: &str = "trace debug info warn error log event span trace_span debug_span info_span \
    warn_span error_span";

impl Resolver<'_> {
    pub(super) fn expression_macro(&mut self, call: &syn::Macro) -> Expr {
        self.known_macro(call)
            .unwrap_or_else(|| self.unknown_macro(call, None))
    }

    /// Replaces a statement that is a macro. It may put statements in front of the `rest` instead.
    pub(super) fn statement_macro(
        &mut self,
        stmt: Stmt,
        rest: &mut VecDeque<Stmt>,
    ) -> Option<Stmt> {
        let Stmt::Macro(written) = &stmt else {
            return Some(stmt);
        };
        let syn::StmtMacro {
            mac: call,
            semi_token,
            attrs,
        } = written.clone();

        if semi_token.is_none() && rest.is_empty() {
            return Some(Stmt::Expr(self.expression_macro(&call), None));
        }
        let name = self.well_known_name(&call);
        if name == "thread_local" {
            return Some(Stmt::Item(parse_quote!(#(#attrs)* #call #semi_token)));
        }
        if lists("pin pin_mut", &name)
            && let Ok(pinned) = pinning.parse2(call.tokens.clone())
        {
            self.guess_pins(&call, true);
            pinned
                .into_iter()
                .rev()
                .for_each(|stmt| rest.push_front(stmt));
            return None;
        }
        let awaits = |part: &Expr| matches!(part, Expr::Await(_) | Expr::Macro(_));
        let may_await = |stmt: &Stmt| {
            matches!(stmt, Stmt::Macro(_)) || crate::ir::query::contains(stmt, awaits)
        };
        self.is_before_await = self.depth == 0 && lists(LOGS, &name) && rest.iter().any(may_await);
        // A span is of no use as a statement, so this is some other macro of that name.
        let known = if name.ends_with("span") {
            None
        } else {
            self.known_macro(&call)
        };
        self.is_before_await = false;
        Some(syntax::statement(
            known.unwrap_or_else(|| self.unknown_macro(&call, Some(rest))),
        ))
    }

    fn guess_pins(&mut self, call: &syn::Macro, is_statement: bool) {
        let guess = |name: &Ident| Guess::Pins {
            name: name.clone(),
            is_statement,
        };
        self.program
            .guesses
            .extend(call.path.get_ident().map(guess));
    }

    /// The macro's name, or nothing if that does not say what it does.
    fn well_known_name(&self, call: &syn::Macro) -> String {
        let name = last_name(&call.path);
        let own = self.local_macros.contains(name) || call.path.segments[0].ident == "crate";
        // Only rustc knows which of the arguments a `#[cfg]` leaves.
        if own || syntax::tokens::has_cfg(call.tokens.clone()) {
            String::new()
        } else {
            name.to_string()
        }
    }

    fn known_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let name = self.well_known_name(call);
        let parse = |input: ParseStream| match name.as_str() {
            "matches" => matches(call, input),
            "addr_of" => input
                .parse()
                .map(|place: Expr| parse_quote!(&raw const #place)),
            "addr_of_mut" => input
                .parse()
                .map(|place: Expr| parse_quote!(&raw mut #place)),
            "select" | "select_biased" => self.select(call, input),
            "join" | "try_join" => self.join(call, input),
            "assert" | "debug_assert" => self.assertion(call, input),
            "ensure" => self.ensure(call, input),
            _ => self.call_like(call, &name, input),
        };
        parse.parse2(call.tokens.clone()).ok()
    }

    fn call_like(
        &mut self,
        call: &syn::Macro,
        name: &str,
        input: ParseStream,
    ) -> syn::Result<Expr> {
        let mut template = Template::default();
        let (mut lazy_from, mut result) = (usize::MAX, Shape::Unknown);
        // Before 2021, a panic's only argument is its message as it stands.
        let captures_alone = !self.program.edition.captures_whole();
        let family = match name {
            _ if lists(INERT_MACROS, name) => {
                template.tokens(input.parse::<proc_macro2::TokenStream>()?);
                Family::Closed
            }
            "format" | "print" | "println" | "eprint" | "eprintln" => {
                result = if name == "format" {
                    Shape::string()
                } else {
                    Shape::Scalar
                };
                template.format(input, true).map(|()| Family::Closed)?
            }
            "format_args" => template.format(input, true).map(|()| Family::Open)?,
            "anyhow" | "format_err" => template.format(input, true).map(|()| Family::Closed)?,
            "bail" => template.format(input, true).map(|()| Family::Bail)?,
            "panic" | "unreachable" => template
                .format(input, captures_alone)
                .map(|()| Family::Panic)?,
            "todo" | "unimplemented" => template.format(input, true).map(|()| Family::Panic)?,
            "write" | "writeln" => {
                template.value(input.parse()?);
                template.comma(input)?;
                template.format(input, true).map(|()| Family::Write)?
            }
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => {
                for _ in 0..2 {
                    template.borrowed(input.parse()?);
                    template.comma(input)?;
                }
                lazy_from = if name.starts_with("debug") { 0 } else { 2 };
                template.format(input, true).map(|()| Family::Open)?
            }
            // Its `return` leaves the closure that it stands in, just as it is written.
            "ready" if self.depth > 0 => {
                template.value(input.parse()?);
                template.comma(input).map(|_| Family::Open)?
            }
            "vec" => {
                result = self.vector(&mut template, input)?;
                Family::Open
            }
            "json" => {
                let is_object = input.peek(syn::token::Brace);
                json::value(&mut template, input)?;
                // It turns each value into JSON before it evaluates the next.
                if template
                    .arguments
                    .iter()
                    .any(|value| self.may_suspend(value))
                {
                    return Err(input.error("a value suspends"));
                }
                if is_object {
                    Family::Closed
                } else {
                    Family::Open
                }
            }
            "pin" => {
                self.guess_pins(call, false);
                let mut moved = syntax::braces(vec![Stmt::Expr(input.parse()?, None)]);
                moved.brace_token = syn::token::Brace(
                    moved
                        .brace_token
                        .span
                        .join()
                        .located_at(last_name(&call.path).span()),
                );
                let number = template.argument(syntax::borrow(syntax::block(moved), true));
                template.pieces.push(Piece::Place(number));
                template.comma(input).map(|_| Family::Pin)?
            }
            _ if lists(LOGS, name) => {
                logging::parse(&mut template, &call.path, input)?;
                lazy_from = 0;
                template
                    .formats
                    .then_some(Family::Log)
                    .ok_or_else(|| input.error("no message"))?
            }
            _ => return Err(input.error("an unknown macro")),
        };
        self.known(call, template, family, lazy_from, result)
    }

    /// Makes the marker, unless an argument that may be skipped could suspend.
    pub(super) fn known(
        &mut self,
        call: &syn::Macro,
        template: Template,
        family: Family,
        lazy_from: usize,
        result: Shape,
    ) -> syn::Result<Expr> {
        let Template {
            pieces,
            arguments,
            shows_address,
            ..
        } = template;
        if arguments
            .iter()
            .skip(lazy_from)
            .any(|argument| self.may_suspend(argument))
        {
            return Err(syn::Error::new_spanned(call, "a lazy argument suspends"));
        }
        let known = Known {
            call: call.clone(),
            pieces,
            family,
            lazy_from,
            lifted: 0,
            is_log_line: self.is_before_await,
            in_loop: !self.loops.is_empty(),
            result,
            shows_address,
        };
        Ok(self.program.mark(Marker::Known(known), arguments))
    }

    /// Whether code that is not resolved yet holds an await or an unknown macro.
    pub(super) fn may_suspend(&mut self, expr: &Expr) -> bool {
        let harmless = "format format_args json matches vec";
        self.depth == 0
            && crate::ir::query::contains(expr, |inner| match inner {
                Expr::Await(_) => true,
                Expr::Macro(call) => {
                    let name = last_name(&call.mac.path).to_string();
                    let mut simple = lists(harmless, &name);
                    syntax::each_ident(call.mac.tokens.clone(), &mut |ident| {
                        simple &= ident != "await"
                    });
                    !lists(INERT_MACROS, &name)
                        && (!simple || syntax::tokens::calls_a_macro(call.mac.tokens.clone()))
                }
                Expr::Block(inner) => inner
                    .block
                    .stmts
                    .iter()
                    .any(|stmt| matches!(stmt, Stmt::Macro(_))),
                _ => false,
            })
    }

    fn vector(&mut self, template: &mut Template, input: ParseStream) -> syn::Result<Shape> {
        let mut shape = Shape::Unknown;
        while !input.is_empty() {
            let element: Expr = input.parse()?;
            if template.arguments.is_empty() {
                // A variable has no shape until it is resolved, so only literals count here.
                shape = Shape::of(self.program, &element).container();
            }
            template.value(element);
            match input.parse::<Option<Token![;]>>()? {
                Some(semicolon) => template.tokens(semicolon),
                None => drop(template.comma(input)?),
            }
        }
        Ok(shape)
    }

    fn assertion(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let condition: Expr = input.parse()?;
        let mut template = Template::default();
        template.value(condition.clone());
        let has_message = template.comma(input)?;
        let text = format!("assertion failed: {}", as_written(call, &condition));
        let always = last_name(&call.path) == "assert";
        if always
            && has_message
            && self.may_suspend(&condition)
            && input.fork().parse::<TokenStream>().is_ok_and(awaits)
        {
            let message: TokenStream = input.parse()?;
            let panic = quote::quote_spanned!(call.bang_token.span=> ::core::panic!(#message));
            return Ok(parse_quote!(if !(#condition) { #panic }));
        }
        if !has_message {
            let original = condition.to_token_stream();
            template.pieces.push(Piece::Message { original, text });
        }
        template.format(input, !self.program.edition.captures_whole())?;
        self.known(
            call,
            template,
            Family::Assert,
            usize::from(always),
            Shape::Scalar,
        )
    }

    /// `ensure!(condition, ..)` stays whole if it can. Its error may be a value, which moves only if
    /// the condition fails, and then it becomes `if !condition { ensure!(false, ..) }`.
    fn ensure(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let condition: Expr = input.parse()?;
        let is_whole = input.peek2(syn::LitStr) && !self.may_suspend(&condition);
        let mut template = Template::default();
        if is_whole {
            template.value(condition.clone())
        } else {
            template.tokens(quote!(false))
        }
        if !template.comma(input)? {
            return Err(input.error("the message would be the condition's text"));
        }
        template.format(input, true)?;
        if is_whole {
            return self.known(call, template, Family::Ensure, 1, Shape::Unknown);
        }
        let bail = self.known(call, template, Family::Ensure, usize::MAX, Shape::Unknown)?;
        Ok(parse_quote!(if !(#condition) { #bail }))
    }
}

fn matches(call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
    let scrutinee: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pat = Pat::parse_multi_with_leading_vert(input)?;
    let guard = match input.parse::<Option<Token![if]>>()? {
        Some(keyword) => input.parse().map(|guard: Expr| quote!(#keyword #guard))?,
        None => quote!(),
    };
    input.parse::<Option<Token![,]>>()?;
    let mut choice: syn::ExprMatch = parse_quote!(match () { #pat #guard => true, _ => false });
    *choice.expr = scrutinee;
    crate::ir::marker::written_as(&mut choice, call);
    Ok(Expr::Match(choice))
}

/// The statements that tokio's `pin!` and futures' `pin_mut!` stand for.
fn pinning(input: ParseStream) -> syn::Result<Vec<Stmt>> {
    let pinned = |name: &Ident| {
        // The pinned value has the place of the `pin!` that makes it.
        let pin = Ident::new(
            "pin",
            proc_macro2::Span::call_site().located_at(name.span()),
        );
        parse_quote!(let mut #name = ::core::pin::#pin!(#name);)
    };
    if !input.peek(Token![let]) {
        let names = Punctuated::<Ident, Token![,]>::parse_terminated(input)?;
        return Ok(names.iter().map(pinned).collect());
    }
    let mut statements = Vec::new();
    while !input.is_empty() {
        let (_, name, _): (Token![let], Ident, Token![=]) =
            (input.parse()?, input.parse()?, input.parse()?);
        let (value, _): (Expr, Token![;]) = (input.parse()?, input.parse()?);
        statements.extend([parse_quote!(let #name = #value;), pinned(&name)]);
    }
    Ok(statements)
}

/// A macro's only argument on one line, with the user's spacing if the source can be read.
fn as_written(call: &syn::Macro, argument: &Expr) -> String {
    let source = call
        .delimiter
        .span()
        .join()
        .source_text()
        .unwrap_or_default();
    let inner = source
        .get(1..source.len().saturating_sub(1))
        .unwrap_or_default();
    let lines = inner.trim().trim_end_matches(',').lines().map(str::trim);
    let text = lines.collect::<Vec<_>>().join(" ").replace(" .", ".");
    let tokens = argument.to_token_stream().to_string();
    let squeezed = |text: &str| text.replace(char::is_whitespace, "");
    if squeezed(&text) == squeezed(&tokens) {
        text
    } else {
        syntax::text::spaced(argument.to_token_stream(), usize::MAX)
    }
}

/// Whether the tokens have an await, or a macro that might.
fn awaits(tokens: TokenStream) -> bool {
    let mut found = syntax::tokens::calls_a_macro(tokens.clone());
    syntax::each_ident(tokens, &mut |word| found |= word == "await");
    found
}
