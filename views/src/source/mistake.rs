//! What is wrong with a source file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, LexError, Span, TokenStream, TokenTree};

use super::extent::Extent;

/// A syntax error, or a refusal of the transform. It prints as `a.rs:3:9: message`.
#[derive(Debug)]
pub struct Mistake {
    /// What is wrong.
    pub message: String,
    /// The tokens at fault. `None` if the input ends too soon.
    pub extent: Option<Extent>,
    path: PathBuf,
    last_line: usize,
}

impl Mistake {
    /// That of an error in `text`.
    pub fn new(path: &Path, text: &str, error: &syn::Error) -> Mistake {
        let span = error.span();
        Mistake {
            message: error.to_string(),
            extent: span.source_text().map(|_| span.into()),
            path: path.to_owned(),
            last_line: text.lines().count().max(1),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.extent.map(|extent| extent.start) {
            Some((line, column)) => format!("{line}:{}", column + 1),
            None => self.last_line.to_string(),
        };
        write!(
            formatter,
            "{}:{place}: {}",
            self.path.display(),
            self.message
        )
    }
}

impl std::error::Error for Mistake {}

/// The tokens of a text. The lexer gives only a place, so the character there has to tell the cause.
pub fn tokens(text: &str) -> syn::Result<TokenStream> {
    let at = match lex(text) {
        Ok(tokens) => return Ok(tokens),
        Err(at) => at,
    };
    let (before, rest) = text
        .split_at_checked(at.byte_range().start)
        .unwrap_or((text, ""));
    let message = match rest.chars().next() {
        Some('{') => return Err(never_closed(text, outdented(text).unwrap_or(at))),
        Some('(' | '[') => return Err(never_closed(text, at)),
        // In `{ f(x; }` the lexer stops at the `}`, but to take that away would not help.
        Some(close @ (')' | ']' | '}')) => match (lex(before), lex(&[before, &rest[1..]].concat()))
        {
            (Err(open), Err(_)) => {
                return Err(never_closed(text, open));
            }
            _ => format!("this `{close}` closes nothing that is open"),
        },
        Some('"') => "this string is never closed, or has a bad escape".to_owned(),
        Some('/') => "this comment is never closed, or holds a bare carriage return".to_owned(),
        Some(other) => format!("no Rust token can be read at {other:?}"),
        None => "the file ends inside a token".to_owned(),
    };
    Err(syn::Error::new(at, message))
}

fn lex(text: &str) -> Result<TokenStream, Span> {
    text.parse().map_err(|error: LexError| error.span())
}

fn never_closed(text: &str, open: Span) -> syn::Error {
    let bracket = text[open.byte_range().start..]
        .chars()
        .next()
        .unwrap_or('{');
    syn::Error::new(open, format!("this `{bracket}` is never closed"))
}

/// If an inner `}` is missing, each block takes that of the one around it, and the lexer blames the
/// outermost. This finds the first `{` whose `}` begins a line that is indented less than its own.
fn outdented(text: &str) -> Option<Span> {
    let lines = Vec::from_iter(text.lines());
    let indent = |span: Span| {
        lines
            .get(span.start().line - 1)?
            .find(|it: char| !it.is_whitespace())
    };
    let (mut pending, mut found) = (vec![lex(&format!("{text}\n}}")).ok()?], Vec::new());
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            let TokenTree::Group(group) = token else {
                continue;
            };
            let (open, close) = (group.span_open(), group.span_close());
            if group.delimiter() == Delimiter::Brace
                && indent(close) == Some(close.start().column)
                && indent(close) < indent(open)
            {
                found.push((close.start(), open));
            }
            pending.push(group.stream());
        }
    }
    found.into_iter().min_by_key(|it| it.0).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bracket_without_its_partner_is_blamed() {
        for (text, line, message) in [
            (
                "fn f() {\n    g(1;\n    h();\n}\n",
                2,
                "this `(` is never closed",
            ),
            (
                "fn f() {\n    g(1;\n}\nfn h() {}\n",
                2,
                "this `(` is never closed",
            ),
            (
                "fn f() {\n    g([1,\n2);\n}\n",
                2,
                "this `[` is never closed",
            ),
            (
                "fn f() {\n    g(1,\n2];\n}\n",
                2,
                "this `(` is never closed",
            ),
            (
                "fn f() {\n    if a {\n        g();\n}\n",
                2,
                "this `{` is never closed",
            ),
            (
                "fn f() {\n    g(|| {\n        h();\n    );\n}\n",
                2,
                "this `{` is never closed",
            ),
            ("fn f() {\n    g();\n", 1, "this `{` is never closed"),
            (
                "fn f() {\n    g());\n}\n",
                2,
                "this `)` closes nothing that is open",
            ),
            ("fn f() {}\n}\n", 2, "this `}` closes nothing that is open"),
        ] {
            let error = super::tokens(text).unwrap_err();
            let found = (error.span().start().line, error.to_string());
            assert_eq!(found, (line, message.to_owned()), "{text}");
        }
    }
}
