//! Parses the editor's text, and says where things are in it.

use std::path::Path;

use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use serde::Serialize;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Block, Stmt};
use unawait_views::source::{Extent, Lines, Mistake, Source};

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
    let parse = |code: &str| Source::parse(Path::new(PATH), code, edition, &[]);
    let mut source = parse(code).or_else(|error| parse(&without_statements(code, error)?))?;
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

/// A sample of a manual has statements between its functions, as in `assert_eq!(run(f()), 6);` or
/// `let n = 1;`. This makes them spaces. `error` is why the text is no file.
fn without_statements(code: &str, error: anyhow::Error) -> Result<String> {
    let tokens = code.parse::<TokenStream>().ok();
    let Some(tokens) = tokens.filter(|it| unawait_transform::check_nesting(it).is_ok()) else {
        return Err(error);
    };
    let statements = Block::parse_within.parse2(tokens).map_err(|other| {
        // The parser that got further is the one that found the typo.
        let other = Mistake::new(Path::new(PATH), code, &other);
        let reach = |it: &Mistake| it.extent.map_or((usize::MAX, 0), |it| it.start);
        match error
            .downcast_ref()
            .is_some_and(|it| reach(it) < reach(&other))
        {
            true => other.into(),
            false => error,
        }
    })?;
    let loose = statements.iter().filter(|it| !matches!(it, Stmt::Item(_)));
    let loose: Vec<_> = loose.map(|it| it.span().byte_range()).collect();
    let blank = |(byte, character)| match character {
        '\n' => '\n',
        _ if loose.iter().any(|it| it.contains(&byte)) => ' ',
        _ => character,
    };
    Ok(code.char_indices().map(blank).collect())
}
