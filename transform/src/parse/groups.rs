//! The invisible brackets that `macro_rules!` puts around `$value`.
//!
//! rustc ignores them in an attribute's output, so `2 * $sum` would lose its meaning.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

/// Makes them parentheses where an operator inside meets one outside.
pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let rebuilt = tokens.iter().enumerate().map(|(index, token)| {
        let TokenTree::Group(group) = token else {
            return token.clone();
        };
        if !has_invisible(group) {
            return token.clone();
        }
        let is_operand = follows_operator(&tokens[..index])
            || tokens.get(index + 1).is_some_and(continues_expression);
        let needs_parentheses =
            group.delimiter() == Delimiter::None && is_operand && is_operation(group.stream());
        let delimiter = if needs_parentheses {
            Delimiter::Parenthesis
        } else {
            group.delimiter()
        };
        let mut rebuilt = Group::new(delimiter, parenthesise(group.stream()));
        rebuilt.set_span(group.span());
        rebuilt.into()
    });
    let open = |token: TokenTree| match &token {
        TokenTree::Group(group) if is_misread(group) => group.stream(),
        _ => token.into(),
    };
    rebuilt.map(open).collect()
}

/// syn takes a `let` statement in them for an expression, and a loop's label for nothing it knows.
fn is_misread(group: &Group) -> bool {
    let first = group
        .stream()
        .into_iter()
        .next()
        .map(|token| token.to_string());
    group.delimiter() == Delimiter::None
        && first.is_some_and(|first| first == "let" || first == "'")
}

fn has_invisible(group: &Group) -> bool {
    group.delimiter() == Delimiter::None
        || group
            .stream()
            .into_iter()
            .any(|token| matches!(&token, TokenTree::Group(inner) if has_invisible(inner)))
}

fn follows_operator(before: &[TokenTree]) -> bool {
    let mut punctuation = before.iter().rev().map_while(|token| match token {
        TokenTree::Punct(punct) => Some(punct.as_char()),
        _ => None,
    });
    match (punctuation.next(), punctuation.next()) {
        (Some('='), before) => before.is_some_and(|before| "=!<>".contains(before)),
        (Some('>'), Some('=' | '-')) => false,
        (last, _) => last.map_or(
            matches!(before.last(), Some(TokenTree::Ident(word)) if word == "mut"),
            |last| !",;:".contains(last),
        ),
    }
}

fn continues_expression(next: &TokenTree) -> bool {
    match next {
        TokenTree::Punct(punct) => !",;".contains(punct.as_char()),
        TokenTree::Group(group) => matches!(
            group.delimiter(),
            Delimiter::Parenthesis | Delimiter::Bracket
        ),
        other => other.to_string() == "as",
    }
}

fn is_operation(tokens: TokenStream) -> bool {
    use Expr::{Assign, Binary, Cast, Closure, Range, Reference, Unary};
    matches!(
        syn::parse2(tokens),
        Ok(Assign(_) | Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_))
    )
}
