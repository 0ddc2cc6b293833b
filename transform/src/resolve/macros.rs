//! The macros whose meaning is known: those of std, and the common ones of the ecosystem.
//!
//! Each becomes a marker or plain syntax, not yet resolved. One that does not fit its usual
//! grammar is left to `unknown`, which is right for any macro.

use std::collections::VecDeque;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, Pat, Stmt, Token, parse_quote, punctuated::Punctuated};

use super::{Resolver, format::Template, items, json, logging};
use crate::ir::marker::{self, Family, INERT_MACROS, Known, Marker, Piece};
use crate::ir::{Guess, Shape, query};
use crate::syntax::{self, last_name, lists, tokens};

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
        let (attrs, call, semi_token) = (&written.attrs, &written.mac, written.semi_token);
        if semi_token.is_none() && rest.is_empty() {
            return Some(Stmt::Expr(self.expression_macro(call), None));
        }
        let name = self.well_known_name(call);
        let names = tokens::possible_variables(call.tokens.clone());
        let has_variables = names.iter().any(|it| self.scopes.find(it).is_some());
        // In `pin_project! { struct Copy { reader: R } }`, `reader` is no variable.
        let is_type = |keyword| lists("struct enum", keyword);
        if let Some(keyword) = &items::starts_as_item(call)
            && (name == "thread_local" || !name.is_empty() && (!has_variables || is_type(keyword)))
        {
            return Some(Stmt::Item(parse_quote!(#(#attrs)* #call #semi_token)));
        }
        if lists("pin pin_mut", &name)
            && let Ok(pinned) = pinning.parse2(call.tokens.clone())
        {
            (self.program.guesses).extend(call.path.get_ident().cloned().map(Guess::Pins));
            pinned.into_iter().rev().for_each(|it| rest.push_front(it));
            return None;
        }
        self.is_statement = self.depth == 0;
        // A span is of no use as a statement, so `info_span!(..);` is some other macro of that name.
        let known = (!name.ends_with("span")).then(|| self.known_macro(call));
        self.is_statement = false;
        let marker = (known.flatten()).unwrap_or_else(|| self.unknown_macro(call, Some(rest)));
        Some(syntax::statement(marker))
    }

    /// The macro's name, or nothing if that does not say what it does.
    fn well_known_name(&self, call: &syn::Macro) -> String {
        let name = last_name(&call.path);
        let own = self.local_macros.contains(name) || call.path.segments[0].ident == "crate";
        // Only rustc knows which of the arguments a `#[cfg]` leaves.
        match own || tokens::has_cfg(call.tokens.clone()) {
            true => String::new(),
            false => name.to_string(),
        }
    }

    fn known_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let name = self.well_known_name(call);
        if self.may_hide_jump(call) && !lists("matches select select_biased", &name) {
            return None;
        }
        let parse = |input: ParseStream| match name.as_str() {
            "matches" => matches(call, input),
            "addr_of" => Ok(syntax::fill(parse_quote!(&raw const _), [input.parse()?])),
            "addr_of_mut" => Ok(syntax::fill(parse_quote!(&raw mut _), [input.parse()?])),
            "select" | "select_biased" => self.select(call, input),
            "join" | "try_join" => self.join(call, input),
            "assert" | "debug_assert" => self.assertion(call, input),
            "ensure" => self.ensure(call, input),
            _ => {
                let mut template = Template::default();
                let family = self.call_like(&mut template, call, &name, input)?;
                self.known(call, template, family)
            }
        };
        let known = parse.parse2(call.tokens.clone()).ok()?;
        if lists("matches addr_of addr_of_mut format_args pin", &name)
            || lists("vec write writeln", &name) && self.is_in_loop()
        {
            self.program
                .guesses
                .push(Guess::Standard(call.path.clone()));
        }
        Some(known)
    }

    /// The check has a macro in a labelled block, where no hidden `break` compiles. Nor would the one in
    /// `println!("{}", if done { break } else { 1 })`, which gets a label only if its loop awaits.
    fn may_hide_jump(&self, call: &syn::Macro) -> bool {
        self.is_in_loop()
            && tokens::has_bare_jump(call.tokens.clone())
            && !syntax::has_word(&call.tokens, "await")
    }

    /// A jump inside a closure is no concern of the machine's.
    fn is_in_loop(&self) -> bool {
        self.depth == 0 && !self.loops.is_empty()
    }

    /// Reads the arguments of a macro that only evaluates them.
    fn call_like(
        &mut self,
        template: &mut Template,
        call: &syn::Macro,
        name: &str,
        input: ParseStream,
    ) -> syn::Result<Family> {
        // The arms that do not return go on to a format string.
        let family = match name {
            "format" | "print" | "println" | "eprint" | "eprintln" => {
                let is_text = name == "format";
                template.result = Some(if is_text {
                    Shape::string()
                } else {
                    Shape::Scalar
                });
                Family::Closed
            }
            "format_args" => Family::Open,
            "anyhow" | "format_err" => Family::Closed,
            "bail" => Family::Bail,
            "panic" | "unreachable" | "todo" | "unimplemented" => Family::Panic,
            "write" | "writeln" => template
                .read(input, Template::value)
                .map(|_| Family::Write)?,
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => {
                template.read(input, Template::borrowed)?;
                template.read(input, Template::borrowed)?;
                template.lazy_from = Some(if name.starts_with("debug") { 0 } else { 2 });
                Family::Open
            }
            // Its `return` leaves the closure that it stands in, just as it is written.
            "ready" if self.depth > 0 => {
                return template.read(input, Template::value).map(|_| Family::Open);
            }
            "vec" => return self.vector(template, input).map(|()| Family::Open),
            "json" => return self.json(template, input),
            "pin" => {
                // `pin!(value)` is `Pin::new_unchecked(&mut { value })`, whose braces have its place.
                let mut moved = syntax::braces(vec![Stmt::Expr(input.parse()?, None)]);
                let place = last_name(&call.path).span();
                moved.brace_token = syn::token::Brace(Span::call_site().located_at(place));
                let number = template.argument(syntax::borrow(syntax::block(moved), true));
                template.pieces.push(Piece::Place(number));
                return template.comma(input).map(|_| Family::Pin);
            }
            _ if lists(INERT_MACROS, name) => {
                template.tokens(input.parse::<TokenStream>()?);
                Family::Closed
            }
            // tracing has `parent: &span` in a closure of edition 2018, which would borrow our reference to `span`.
            _ if lists(LOGS, name) && !(self.depth > 0 && logging::has_parent(&call.tokens)) => {
                self.program.names.reserve("");
                logging::parse(template, &call.path, input)?;
                template.lazy_from = Some(0);
                (template.formats.then_some(Family::Log))
                    .ok_or_else(|| input.error("no message"))?
            }
            _ => return Err(input.error("an unknown macro")),
        };
        // Before 2021, `panic!("{x}")` does not format, and so names no variable.
        let is_as_it_stands = lists("panic unreachable", name) && self.program.edition.0 < 2021;
        template.format(input, !is_as_it_stands).map(|()| family)
    }

    /// Makes the marker, unless an argument that may be skipped could suspend.
    pub(super) fn known(
        &mut self,
        call: &syn::Macro,
        template: Template,
        family: Family,
    ) -> syn::Result<Expr> {
        let lazy_from = template.lazy_from.unwrap_or(usize::MAX);
        if (template.arguments.iter().skip(lazy_from)).any(|it| self.may_suspend(it)) {
            return Err(syn::Error::new_spanned(call, "a lazy argument suspends"));
        }
        let known = Known {
            call: call.clone(),
            pieces: template.pieces,
            family,
            lazy_from,
            lifted: 0,
            is_statement: self.is_statement,
            in_loop: self.is_in_loop(),
            result: template.result.unwrap_or(Shape::Unknown),
            shows_address: template.shows_address,
        };
        Ok(self.program.mark(Marker::Known(known), template.arguments))
    }

    /// Whether code that is not resolved yet holds an await or an unknown macro.
    fn may_suspend(&self, expr: &Expr) -> bool {
        let suspends = |part: &Expr| match part {
            Expr::Macro(syn::ExprMacro { mac, .. }) => match last_name(&mac.path) {
                name if lists("format format_args json matches vec", name) => {
                    tokens::may_await(mac.tokens.clone()) || self.may_hide_jump(mac)
                }
                name => !lists(INERT_MACROS, name),
            },
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::If(syn::ExprIf {
                then_branch: block, ..
            })
            | Expr::Loop(syn::ExprLoop { body: block, .. })
            | Expr::While(syn::ExprWhile { body: block, .. })
            | Expr::ForLoop(syn::ExprForLoop { body: block, .. }) => {
                block.stmts.iter().any(|it| matches!(it, Stmt::Macro(_)))
            }
            _ => matches!(part, Expr::Await(_)),
        };
        self.depth == 0 && query::contains(expr, suspends)
    }

    /// `json!` turns each value into JSON before it evaluates the next, so none may be lifted.
    fn json(&self, template: &mut Template, input: ParseStream) -> syn::Result<Family> {
        let is_object = input.peek(syn::token::Brace);
        json::value(template, input)?;
        if template.arguments.iter().any(|it| self.may_suspend(it)) {
            return Err(input.error("a value suspends"));
        }
        Ok(if is_object {
            Family::Closed
        } else {
            Family::Open
        })
    }

    fn vector(&self, template: &mut Template, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            template.value(input.parse()?);
            match input.parse::<Option<Token![;]>>()? {
                Some(semicolon) => template.tokens(semicolon),
                None => drop(template.comma(input)?),
            }
        }
        // A variable has no shape until it is resolved, so only literals count here.
        let first = template.arguments.first();
        template.result = first.map(|it| Shape::of(self.program, it).container());
        Ok(())
    }

    fn assertion(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let (mut template, always) = (Template::default(), last_name(&call.path) == "assert");
        let has_message = template.read(input, Template::value)?;
        let (condition, message) = (&template.arguments[0], input.cursor().token_stream());
        // In `assert!(check().await, "{}", why().await)` the second await must be skipped.
        if always && self.may_suspend(condition) && tokens::may_await(message) {
            let message: TokenStream = input.parse()?;
            let panic = quote::quote_spanned!(call.bang_token.span=> ::core::panic!(#message));
            return Ok(parse_quote!(if !(#condition) { #panic }));
        }
        if !has_message {
            let text = format!("assertion failed: {}", as_written(call, condition));
            let original = condition.to_token_stream();
            template.pieces.push(Piece::Message { original, text });
        }
        template.format(input, self.program.edition.0 >= 2021)?;
        (template.lazy_from, template.result) = (Some(usize::from(always)), Some(Shape::Scalar));
        self.known(call, template, Family::Assert)
    }

    /// `ensure!(condition, ..)` stays whole if it can. Its error may be a value, which moves only if
    /// the condition fails, and then it becomes `if !condition { ensure!(false, ..) }`.
    fn ensure(&mut self, call: &syn::Macro, input: ParseStream) -> syn::Result<Expr> {
        let (mut template, condition): (_, Expr) = (Template::default(), input.parse()?);
        let is_whole = input.peek2(syn::LitStr) && !self.may_suspend(&condition);
        match is_whole {
            true => template.value(condition.clone()),
            false => template.tokens(quote!(false)),
        }
        if !template.comma(input)? {
            return Err(input.error("the message would be the condition's text"));
        }
        template.format(input, true)?;
        template.lazy_from = is_whole.then_some(1);
        match self.known(call, template, Family::Ensure)? {
            whole if is_whole => Ok(whole),
            bail => Ok(parse_quote!(if !(#condition) { #bail })),
        }
    }
}

/// `matches!(value, pattern if guard)` as the `match` that it stands for.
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
    marker::note(&mut choice.attrs, marker::MATCHES, &call.path);
    Ok(Expr::Match(choice))
}

/// The statements that tokio's `pin!` and futures' `pin_mut!` stand for.
fn pinning(input: ParseStream) -> syn::Result<Vec<Stmt>> {
    let pinned = |name: &Ident| {
        // The pinned value has the place of the `pin!` that makes it.
        let pin = Ident::new("pin", Span::call_site().located_at(name.span()));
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
    let source = (call.delimiter.span().join().source_text()).unwrap_or_default();
    let inner = (source.get(1..source.len().saturating_sub(1))).unwrap_or_default();
    let lines = inner.trim().trim_end_matches(',').lines().map(str::trim);
    let text = lines.collect::<Vec<_>>().join(" ").replace(" .", ".");
    let tokens = argument.to_token_stream().to_string();
    let squeezed = |text: &str| text.replace(char::is_whitespace, "");
    match squeezed(&text) == squeezed(&tokens) {
        true => text,
        false => syntax::text::spaced(argument.to_token_stream(), usize::MAX),
    }
}
