//! Tokens as a person would space them, for doc comments.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

const WIDTH: usize = 60;

/// The tokens on one line. If that is long, what is in brackets is left out, and then the start.
pub fn short(tokens: TokenStream) -> String {
    let fits = |text: &String| text.chars().count() <= WIDTH && !text.contains(['\n', '\r', '`']);
    let mut attempts = [usize::MAX, 0]
        .into_iter()
        .map(|depth| spaced(tokens.clone(), depth));
    attempts.find(fits).unwrap_or_else(|| {
        let all: Vec<TokenTree> = tokens.into_iter().collect();
        let end = all[all.len().saturating_sub(4)..].iter().cloned().collect();
        format!("..{}", spaced(end, 0))
    })
}

/// Prints brackets to this `depth`.
pub fn spaced(tokens: TokenStream, depth: usize) -> String {
    let mut text = String::new();
    // Whether the last token ends an operand, and whether the next one follows it closely.
    let (mut operand, mut close) = (false, true);
    let (mut in_parameters, mut generics) = (false, 0);
    for token in tokens {
        let (before, after) = match &token {
            TokenTree::Punct(punct) => match punct.as_char() {
                '<' if text.ends_with("::") || generics > 0 => {
                    generics += 1;
                    (false, false)
                }
                '>' if generics > 0 => {
                    generics -= 1;
                    (false, true)
                }
                '.' => (text.ends_with([',', '@']), false),
                '=' if text.ends_with("..") => (false, false),
                '\'' => (true, false),
                '?' | ',' | ';' => (false, true),
                ':' => (
                    false,
                    punct.spacing() == Spacing::Alone && !text.ends_with(':'),
                ),
                '!' if punct.spacing() == Spacing::Alone => (!operand, false),
                '|' if std::mem::replace(&mut in_parameters, false) => (false, true),
                '|' if !operand => {
                    in_parameters = true;
                    (true, false)
                }
                '&' | '*' | '-' if !operand => (true, false),
                _ => (true, punct.spacing() == Spacing::Alone),
            },
            TokenTree::Group(group) => (!operand || group.delimiter() == Delimiter::Brace, true),
            _ => (true, true),
        };
        if before && !close {
            text.push(' ');
        }
        operand = match &token {
            TokenTree::Punct(punct) => punct.as_char() == '?' || punct.as_char() == '>' && !before,
            TokenTree::Ident(word) => word != "mut" && word != "move",
            _ => true,
        };
        close = !after;
        text += &match token {
            TokenTree::Group(group) => bracketed(&group, depth),
            token => token.to_string(),
        };
    }
    text
}

fn bracketed(group: &proc_macro2::Group, depth: usize) -> String {
    let inner = match depth {
        0 if !group.stream().is_empty() => "..".to_owned(),
        _ => spaced(group.stream(), depth.saturating_sub(1)),
    };
    match brackets(group) {
        ("{", _) => format!("{{ {inner} }}"),
        (open, close) => format!("{open}{inner}{close}"),
    }
}

pub fn brackets(group: &proc_macro2::Group) -> (&'static str, &'static str) {
    match group.delimiter() {
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace => ("{", "}"),
        Delimiter::None => ("", ""),
    }
}

/// Whether `cargo expand` prints the statement on one line, so many levels deep.
pub fn fits(statement: &TokenStream, indents: usize) -> bool {
    const COLUMNS: usize = 88;
    4 * indents + spaced(statement.clone(), usize::MAX).chars().count() <= COLUMNS
}
