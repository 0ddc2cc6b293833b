//! Parses the editor's text, and says where things are in it.

use std::path::Path;

use anyhow::Result;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use serde::Serialize;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, File, ItemFn, Stmt};
use unawait_views::source::{Extent, Lines, Outline, Source};

/// What the views call the file.
const PATH: &str = "playground.rs";

/// A stretch of the text in UTF-16 units, as JavaScript counts.
#[derive(Clone, Copy, Serialize)]
pub struct Range {
    from: usize,
    to: usize,
}

impl Range {
    /// That of an extent of `code`.
    pub fn of(code: &str, extent: Extent) -> Range {
        let lines = Lines::of(code);
        let units = |position| {
            let byte = lines.byte(code, position).unwrap_or(code.len());
            code[..byte].encode_utf16().count()
        };
        Range {
            from: units(extent.start),
            to: units(extent.end),
        }
    }

    /// The end of the last line of `code` that has any text.
    pub fn end(code: &str) -> Range {
        let end = code.trim_end().encode_utf16().count();
        Range { from: end, to: end }
    }
}

/// The text as a file. With `release_dead`, each function counts as having that argument.
pub fn parse(code: &str, edition: u16, release_dead: bool) -> Result<Source> {
    let mut source = Source::parse_with(file, Path::new(PATH), code, edition, &[])?;
    let all = source.functions.iter_mut().chain(&mut source.blocks);
    for function in all.filter(|_| release_dead) {
        let arguments = function.attribute.take().unwrap_or_default();
        let is_it = |token| matches!(token, TokenTree::Ident(word) if word == "release_dead");
        function.attribute = Some(match arguments.clone().into_iter().any(is_it) {
            true => arguments,
            false => quote!(release_dead, #arguments),
        });
    }
    Ok(source)
}

/// Statements may stand between the items, as `spawn(async { .. });` or `assert_eq!(run(f()), 6);`
/// do in a sample. They become the body of a `main` at the end of the file.
fn file(tokens: TokenStream) -> syn::Result<File> {
    let as_file = match syn::parse2(tokens.clone()) {
        Ok(file) => return Ok(file),
        Err(error) => error,
    };
    // The parser that got further is the one that found the typo.
    let reach = |it: &syn::Error| (it.span().source_text().is_none(), it.span().start());
    let statements = (Block::parse_within.parse2(tokens))
        .map_err(|as_block| with_hint(std::cmp::max_by_key(as_block, as_file, reach)))?;
    let is_item = |it: &Stmt| matches!(it, Stmt::Item(_));
    let (items, loose): (Vec<_>, Vec<_>) = statements.into_iter().partition(is_item);
    let mut file: File = syn::parse2(quote!(#(#items)*))?;
    if let Some(first) = quote!(#(#loose)*).into_iter().next() {
        let (name, whole) = (Ident::new("main", first.span()), quote!(#(#loose)*).span());
        let body = quote_spanned!(whole=> {});
        let mut main: ItemFn = syn::parse2(quote_spanned!(first.span()=> async fn #name() #body))?;
        main.block.stmts = loose;
        if !waits(&main) {
            main.sig.asyncness = None;
        }
        file.items.push(main.into());
    }
    Ok(file)
}

/// Other languages have `await fetch()`.
fn with_hint(error: syn::Error) -> syn::Error {
    let hint = "`await` comes after its future, as in `fetch().await`";
    match error.span().source_text().as_deref() {
        Some("await") => syn::Error::new(error.span(), hint),
        _ => error,
    }
}

/// A sentence about an await in a function or a closure that is not `async`. The command leaves that
/// to rustc, but this page has none.
pub fn stray_await(source: &Source) -> Option<String> {
    struct Finder {
        is_async: bool,
        line: Option<usize>,
    }
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            let around = self.is_async;
            match expr {
                Expr::Closure(closure) => self.is_async = closure.asyncness.is_some(),
                Expr::Async(_) => self.is_async = true,
                Expr::Await(wait) if !around => {
                    self.line = Some(wait.await_token.span.start().line)
                }
                _ => {}
            }
            visit::visit_expr(self, expr);
            self.is_async = around;
        }
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut all = source.functions.iter().chain(&source.plain);
    let line = all.find_map(|function| {
        let (is_async, line) = (function.item.sig.asyncness.is_some(), None);
        let mut finder = Finder { is_async, line };
        finder.visit_block(&function.item.block);
        finder.line
    })?;
    Some(format!(
        "Line {line} awaits in a function or a closure that is not `async`, which rustc refuses."
    ))
}

/// Whether it has an await of its own, or a `select!` or the like.
pub fn waits(function: &ItemFn) -> bool {
    let waits = Outline::of(&function.sig, &function.block).waits;
    (waits.iter()).any(|wait| wait.macro_name.is_none() || !wait.handlers.is_empty())
}
