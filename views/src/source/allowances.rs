//! The places at which a note is allowed: by a comment, or by an attribute that is meant for clippy.
//!
//! ```text
//! // unawait: allow(blocking) it runs once, before any request
//! #[expect(clippy::await_holding_lock)]
//! ```

use std::cell::Cell;
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::extent::{Extent, Lines};
use super::imports::lists;

/// One kind of note that is allowed on some lines.
#[derive(Clone)]
pub struct Allowance {
    /// Such as `blocking`, or `clippy::await_holding_lock`.
    pub name: String,
    /// The lines that it covers.
    pub lines: RangeInclusive<usize>,
    /// The comment, unless it is an attribute.
    pub comment: Option<Extent>,
    /// Whether it counts. A comment has to give a reason. `#[deny]` undoes an `#[allow]` around it.
    pub is_valid: bool,
    /// Whether it has covered a note.
    pub is_used: Cell<bool>,
}

/// The lines of an attribute at the top of a file, which covers its modules too.
pub const WHOLE_FILE: RangeInclusive<usize> = 0..=usize::MAX;

/// All those of a file, given as text and as tokens.
pub fn find(text: &str, lines: &Lines, tokens: TokenStream) -> Vec<Allowance> {
    let starts = text.rmatch_indices("// unawait:").map(|(at, _)| at);
    let mut finder = Finder {
        text,
        lines,
        comments: starts.collect(),
        found: Vec::new(),
    };
    if !finder.comments.is_empty() || text.contains("clippy") {
        finder.group(tokens, WHOLE_FILE, text.len());
    }
    finder.found
}

struct Finder<'a> {
    text: &'a str,
    lines: &'a Lines,
    /// The bytes at which the comments that are still to come begin, the next one last.
    comments: Vec<usize>,
    found: Vec<Allowance>,
}

impl Finder<'_> {
    fn group(&mut self, tokens: TokenStream, lines: RangeInclusive<usize>, end: usize) {
        let tokens = Vec::from_iter(tokens);
        for (index, token) in tokens.iter().enumerate() {
            let (bytes, extent) = (token.span().byte_range(), Extent::from(token.span()));
            while let Some(start) = self.comments.pop_if(|start| *start < bytes.start) {
                self.comment(start, last_line(&tokens[index..]));
            }
            match &tokens[index..] {
                [TokenTree::Group(group), ..] => {
                    self.group(group.stream(), extent.line()..=extent.end.0, bytes.end);
                }
                [hash, TokenTree::Group(list), rest @ ..] if is(hash, "#") => {
                    self.attribute(list.stream(), None, &|| extent.line()..=last_line(rest));
                }
                [hash, bang, TokenTree::Group(list), ..] if is(hash, "#") && is(bang, "!") => {
                    self.attribute(list.stream(), None, &|| lines.clone());
                }
                _ => {}
            }
            // What looks like a comment in a string, or in a doc comment, is none.
            while self.comments.pop_if(|start| *start < bytes.end).is_some() {}
        }
        while let Some(start) = self.comments.pop_if(|start| *start < end) {
            self.comment(start, 0);
        }
    }

    /// On a line of its own it covers what follows, down to `last_line`. Otherwise only its line.
    fn comment(&mut self, byte: usize, last_line: usize) {
        let start = self.lines.position(self.text, byte);
        let text = self.text[byte..].lines().next().unwrap_or_default();
        let is_alone = self.lines.line(self.text, start.0).trim_start() == text;
        let parts = text
            .split_once("allow(")
            .and_then(|it| it.1.split_once(')'));
        let Some((names, reason)) = parts else { return };
        self.found.extend(names.split(',').map(|name| Allowance {
            name: name.trim().to_owned(),
            lines: start.0..=if is_alone { last_line } else { start.0 },
            comment: Some(Extent {
                start,
                end: (start.0, start.1 + text.chars().count()),
            }),
            is_valid: reason.contains(char::is_alphanumeric),
            is_used: Cell::new(false),
        }));
    }

    /// Finds `allow(clippy::lint)` and the other levels, also inside a `cfg_attr`.
    fn attribute(
        &mut self,
        tokens: TokenStream,
        allows: Option<bool>,
        lines: &dyn Fn() -> RangeInclusive<usize>,
    ) {
        let tokens = Vec::from_iter(tokens);
        for index in 0..tokens.len() {
            match &tokens[index..] {
                [level, TokenTree::Group(list), ..] => {
                    let allows = is(level, "allow expect");
                    let is_level = allows || is(level, "deny forbid warn");
                    self.attribute(list.stream(), is_level.then_some(allows), lines);
                }
                [tool, _, _, lint, ..] if allows.is_some() && is(tool, "clippy") => {
                    self.found.push(Allowance {
                        name: format!("clippy::{lint}"),
                        lines: lines(),
                        comment: None,
                        is_valid: allows == Some(true),
                        is_used: Cell::new(false),
                    });
                }
                _ => {}
            }
        }
    }
}

/// Where the item, statement or arm ends that begins with these tokens.
fn last_line(tokens: &[TokenTree]) -> usize {
    // The comma of `fn f<A, B>` ends nothing, nor do the braces of `if a {} else {}`.
    let mut has_commas = false;
    let is_last = |(index, token): &(usize, &TokenTree)| {
        has_commas |= is(token, "fn impl let trait");
        let goes_on = tokens.get(index + 1).is_some_and(|it| is(it, "else . ? ="));
        match token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace && !goes_on,
            _ => is(token, ";") || is(token, ",") && !has_commas,
        }
    };
    let last = tokens.iter().enumerate().find(is_last).map(|it| it.1);
    last.or(tokens.last()).map_or(0, |it| it.span().end().line)
}

fn is(token: &TokenTree, words: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && lists(words, &token.to_string())
}
