//! A stretch of a file, as plain numbers.

use proc_macro2::Span;
use serde::{Deserialize, Serialize};
use syn::Expr;
use syn::spanned::Spanned;

/// A line, counted from 1, and a column, counted in characters from 0.
pub type Position = (usize, usize);

/// From `start` up to `end`. Unlike a `Span`, it can be compared, stored, and read from rustc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Extent {
    /// Its first character.
    pub start: Position,
    /// The character after its last.
    pub end: Position,
}

impl Extent {
    /// That of a piece of syntax.
    pub fn of(syntax: &impl Spanned) -> Extent {
        syntax.span().into()
    }

    /// The same for an expression. `span()` prints all of it, which is slow for each link of a chain.
    pub fn of_expression(expression: &Expr) -> Extent {
        let of = Extent::of_expression;
        match expression {
            Expr::Await(it) => of(&it.base).to(it.await_token.span),
            Expr::Block(it) if it.label.is_none() => it.block.brace_token.span.join().into(),
            Expr::Call(it) => of(&it.func).to(it.paren_token.span.close()),
            Expr::MethodCall(it) => of(&it.receiver).to(it.paren_token.span.close()),
            Expr::Try(it) => of(&it.expr).to(it.question_token.span),
            _ => Extent::of(expression),
        }
    }

    /// From its start to the end of `last`.
    pub fn to(self, last: impl Into<Extent>) -> Extent {
        let end = last.into().end;
        Extent { end, ..self }
    }

    /// Those of some items that lie in it. They stand in the order in which they end.
    pub fn among<T>(self, items: &[T], extent: fn(&T) -> Extent) -> impl Iterator<Item = &T> {
        let first = items.partition_point(|it| extent(it).end <= self.start);
        let last = items.partition_point(|it| extent(it).end <= self.end);
        (items[first..last.max(first)].iter()).filter(move |it| self.contains(extent(it)))
    }

    /// Whether all of `inner` lies in it.
    pub fn contains(self, inner: Extent) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// Its first line.
    pub fn line(self) -> usize {
        self.start.0
    }
}

impl From<Span> for Extent {
    fn from(span: Span) -> Extent {
        let (start, end) = (span.start(), span.end());
        Extent {
            start: (start.line, start.column),
            end: (end.line, end.column),
        }
    }
}

/// Goes between the positions and the bytes of one text.
pub struct Lines(Vec<usize>);

impl Lines {
    /// Finds where each line starts.
    pub fn of(text: &str) -> Lines {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        Lines([0].into_iter().chain(later).collect())
    }

    /// The byte of `text` at a position, if it has that position.
    pub fn byte(&self, text: &str, (line, column): Position) -> Option<usize> {
        let start = *self.0.get(line.checked_sub(1)?)?;
        let starts = text[start..].char_indices().map(|(at, _)| start + at);
        starts.chain([text.len()]).nth(column)
    }

    /// The position of a byte of `text`.
    pub fn position(&self, text: &str, byte: usize) -> Position {
        let line = self.0.partition_point(|&start| start <= byte);
        (line, text[self.0[line - 1]..byte].chars().count())
    }

    /// One line of `text`, without its newline.
    pub fn line<'text>(&self, text: &'text str, line: usize) -> &'text str {
        text[self.0[line - 1]..].lines().next().unwrap_or_default()
    }
}
