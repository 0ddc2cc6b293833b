//! What can be read off the tokens of a macro, whose grammar is unknown.

use proc_macro2::{Spacing, Span, TokenStream, TokenTree};
use syn::Ident;

/// The identifiers that are not evidently a field, a label, a macro or a part of a path.
pub fn possible_variables(tokens: TokenStream) -> Vec<Ident> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let punct = |index: usize, wanted: char| match tokens.get(index) {
        Some(TokenTree::Punct(punct)) if punct.as_char() == wanted => Some(punct.spacing()),
        _ => None,
    };
    let mut names = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let before =
            |distance: usize, wanted: char| punct(index.wrapping_sub(distance), wanted).is_some();
        match token {
            TokenTree::Group(group) => names.extend(possible_variables(group.stream())),
            TokenTree::Literal(literal) => {
                if let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) {
                    names.extend(captures(&text.value(), text.span()));
                }
            }
            TokenTree::Ident(ident) => {
                let is_field = before(1, '.') && !before(2, '.');
                let in_path = before(1, ':') && before(2, ':')
                    || punct(index + 1, ':') == Some(Spacing::Joint)
                        && punct(index + 2, ':').is_some();
                let is_macro = is_macro_call(&tokens[index..]);
                let is_name = ident == "self" || syn::parse2::<Ident>(token.clone().into()).is_ok();
                if is_name
                    && !(is_field || in_path || is_macro || before(1, '\'') || before(1, '$'))
                {
                    names.push(ident.clone());
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
    names
}

fn is_macro_call(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(_), TokenTree::Punct(bang), TokenTree::Group(_), ..] if bang.as_char() == '!')
}

pub fn calls_a_macro(tokens: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    (0..tokens.len()).any(|index| match &tokens[index] {
        TokenTree::Group(group) => calls_a_macro(group.stream()),
        _ => is_macro_call(&tokens[index..]),
    })
}

/// The names in a format string: `{name}`, `{:name$}` and `{:.name$}`.
pub fn captures(text: &str, span: Span) -> Vec<Ident> {
    let mut names = Vec::new();
    let mut rest = text;
    while let Some((_, after)) = rest.split_once('{') {
        if let Some(escaped) = after.strip_prefix('{') {
            rest = escaped;
            continue;
        }
        let (argument, tail) = after.split_at(after.find([':', '}']).unwrap_or(after.len()));
        // Any character can be the fill, a brace too, if an alignment follows it.
        let mut options = tail.strip_prefix(':').unwrap_or(tail);
        if let Some((at, '<' | '^' | '>')) = options
            .char_indices()
            .nth(1)
            .filter(|_| tail.starts_with(':'))
        {
            options = &options[at..];
        }
        let (options, after) = options.split_once('}').unwrap_or((options, ""));
        let counts = options
            .split_inclusive('$')
            .filter_map(|count| count.strip_suffix('$'));
        let counts = counts.filter_map(|count| {
            count
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        });
        for name in [argument.trim()]
            .into_iter()
            .chain(counts.map(|count| count.trim_start_matches('0')))
        {
            names.extend(identifier(name, span).filter(|name| !names.contains(name)));
        }
        rest = after;
    }
    names
}

pub fn shows_address(text: &str) -> bool {
    let mut holes = text
        .split('{')
        .skip(1)
        .filter_map(|after| after.split_once('}'));
    holes.any(|(hole, _)| hole.contains(':') && hole.ends_with('p'))
}

fn identifier(name: &str, span: Span) -> Option<Ident> {
    let valid = !name.starts_with(|c: char| c.is_numeric())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !["", "_", "Self", "super", "crate"].contains(&name);
    if !valid || name == "self" {
        return valid.then(|| Ident::new(name, span));
    }
    let mut ident: Ident = syn::parse_str(name)
        .or_else(|_| syn::parse_str(&format!("r#{name}")))
        .ok()?;
    ident.set_span(span);
    Some(ident)
}
