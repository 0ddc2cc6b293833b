//! The invisible brackets that `macro_rules!` puts around `$value`.
//!
//! rustc ignores them in an attribute's output, so `2 * $sum` would lose its meaning.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

/// Makes them parentheses where an operator inside meets one outside.
pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let rebuilt = tokens.iter().enumerate().map(|(index, token)| match token {
        // Other brackets stay the same tokens, since a new pair would have one span for both.
        TokenTree::Group(group) if has_invisible(token) => {
            let is_operand = follows_operator(&tokens[..index])
                || tokens.get(index + 1).is_some_and(continues_expression);
            rebuild(group, is_operand)
        }
        _ => token.clone().into(),
    });
    rebuilt.collect()
}

fn rebuild(group: &Group, is_operand: bool) -> TokenStream {
    let inside = parenthesise(group.stream());
    let first = inside.clone().into_iter().next().map(|it| it.to_string());
    let delimiter = match group.delimiter() {
        Delimiter::None if is_operand && is_operation(group.stream()) => Delimiter::Parenthesis,
        // In them, syn takes `let x = 1` for an expression, and `'outer` for nothing that it knows.
        Delimiter::None if matches!(first.as_deref(), Some("let" | "'")) => return inside,
        delimiter => delimiter,
    };
    let mut rebuilt = Group::new(delimiter, inside);
    rebuilt.set_span(group.span());
    TokenTree::from(rebuilt).into()
}

fn has_invisible(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else {
        return false;
    };
    group.delimiter() == Delimiter::None || group.stream().into_iter().any(|it| has_invisible(&it))
}

fn follows_operator(before: &[TokenTree]) -> bool {
    let mut punctuation = before.iter().rev().map_while(|token| match token {
        TokenTree::Punct(punct) => Some(punct.as_char()),
        _ => None,
    });
    match (punctuation.next(), punctuation.next()) {
        // `==` and `<=` are operators, but `=`, `=>` and `->` start a whole expression.
        (Some('='), before) => before.is_some_and(|before| "=!<>".contains(before)),
        (Some('>'), Some('=' | '-')) => false,
        (Some(last), _) => !",;:".contains(last),
        (None, _) => matches!(before.last(), Some(TokenTree::Ident(word)) if word == "mut"),
    }
}

/// Whether it makes an operand of what comes before it, as in `$sum * 2`, `$f(x)` and `$n as u8`.
fn continues_expression(next: &TokenTree) -> bool {
    match next {
        TokenTree::Punct(punct) => !",;".contains(punct.as_char()),
        TokenTree::Group(group) => !matches!(group.delimiter(), Delimiter::Brace | Delimiter::None),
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
