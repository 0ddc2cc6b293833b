//! What can be read off the tokens of a macro, whose grammar is unknown.

use proc_macro2::{Literal, Spacing, Span, TokenStream, TokenTree};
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
                if is_name && !(is_field || in_path || is_macro || before(1, '\'')) {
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

/// Calls `found` with the tokens from each position on, inside brackets too, and says if one holds.
fn any_suffix(tokens: TokenStream, found: &mut impl FnMut(&[TokenTree]) -> bool) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    (0..tokens.len()).any(|index| {
        found(&tokens[index..]) || matches!(&tokens[index], TokenTree::Group(group) if any_suffix(group.stream(), found))
    })
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

fn has_arguments(rest: &[TokenTree]) -> bool {
    matches!(rest, [TokenTree::Group(group), ..] if group.delimiter() == proc_macro2::Delimiter::Parenthesis)
}

/// Whether the tokens have `name(..)`.
pub fn is_called(tokens: TokenStream, name: &Ident) -> bool {
    any_suffix(
        tokens,
        &mut |rest| matches!(rest, [TokenTree::Ident(ident), rest @ ..] if ident == name && has_arguments(rest)),
    )
}

/// `must!((file).name())` for `must!(file.name())`, if `name` is `file`.
pub fn bracket_receiver(tokens: TokenStream, name: &Ident) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let each = tokens.iter().enumerate().map(|(index, token)| match token {
        TokenTree::Group(group) => super::regroup(group, bracket_receiver(group.stream(), name)),
        TokenTree::Ident(ident)
            if ident == name
                && tokens
                    .get(index + 1)
                    .is_some_and(|next| is_punct(next, '.')) =>
        {
            proc_macro2::Group::new(proc_macro2::Delimiter::Parenthesis, token.clone().into())
                .into()
        }
        _ => token.clone(),
    });
    each.collect()
}

/// The method, if the tokens have the name only once, and that in `name.method(..)`.
pub fn only_method(tokens: TokenStream, name: &Ident) -> Option<Ident> {
    let mut called = None;
    any_suffix(tokens.clone(), &mut |rest| {
        if let [
            TokenTree::Ident(ident),
            dot,
            TokenTree::Ident(method),
            rest @ ..,
        ] = rest
            && ident == name
            && is_punct(dot, '.')
            && has_arguments(rest)
        {
            called = Some(method.clone());
        }
        false
    });
    let mut count = possible_variables(tokens.clone())
        .iter()
        .filter(|it| *it == name)
        .count();
    // In `other.name.method()` it is a field.
    count += usize::from(any_suffix(
        tokens,
        &mut |rest| matches!(rest, [dot, TokenTree::Ident(ident), ..] if is_punct(dot, '.') && ident == name),
    ));
    called.filter(|_| count == 1)
}

/// Whether the tokens have `name.field`, as against `name.method()`.
pub fn names_field(tokens: TokenStream, name: &Ident) -> bool {
    any_suffix(
        tokens,
        &mut |rest| matches!(rest, [TokenTree::Ident(ident), dot, _, rest @ ..] if ident == name && is_punct(dot, '.') && !has_arguments(rest)),
    )
}

/// Whether the tokens have `#[cfg(..)]`, also as `#[cfg_attr(.., cfg(..))]`.
pub fn has_cfg(tokens: TokenStream) -> bool {
    let cfg = Ident::new("cfg", Span::call_site());
    any_suffix(
        tokens,
        &mut |rest| matches!(rest, [hash, TokenTree::Group(group), ..] if is_punct(hash, '#') && is_called(group.stream(), &cfg)),
    )
}

pub fn calls_a_macro(tokens: TokenStream) -> bool {
    any_suffix(tokens, &mut is_macro_call)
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

/// The rules of a `macro_rules!` without their `$names`, which are not variables.
pub fn without_metavariables(rules: TokenStream) -> TokenStream {
    let mut after_dollar = false;
    let kept = rules.into_iter().filter_map(|token| {
        let is_dollar = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '$');
        match (std::mem::replace(&mut after_dollar, is_dollar), token) {
            (true, TokenTree::Ident(_)) => None,
            (_, TokenTree::Group(group)) => Some(super::regroup(
                &group,
                without_metavariables(group.stream()),
            )),
            (_, token) => Some(token),
        }
    });
    kept.collect()
}

/// Gives the variable `self` another name, in `self.id` and in `"{self:?}"` but not in `self::f`.
pub fn rename_self(tokens: TokenStream, new: &Ident) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut renamed = TokenStream::new();
    while let Some(token) = tokens.next() {
        let starts_path = matches!(tokens.peek(), Some(TokenTree::Punct(colon)) if colon.as_char() == ':' && colon.spacing() == Spacing::Joint);
        renamed.extend([match token {
            TokenTree::Ident(ident) if ident == "self" && !starts_path => {
                Ident::new(&new.to_string(), ident.span()).into()
            }
            TokenTree::Literal(literal) => rename_in_string(literal, new).into(),
            TokenTree::Group(group) => super::regroup(&group, rename_self(group.stream(), new)),
            other => other,
        }]);
    }
    renamed
}

fn rename_in_string(literal: Literal, new: &Ident) -> Literal {
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else {
        return literal;
    };
    let text = text.value();
    if !captures(&text, literal.span())
        .iter()
        .any(|name| name == "self")
    {
        return literal;
    }
    let pieces = text.split("{{").map(|piece| {
        (piece.replace("{self}", &format!("{{{new}}}"))).replace("{self:", &format!("{{{new}:"))
    });
    let mut renamed = Literal::string(&Vec::from_iter(pieces).join("{{"));
    renamed.set_span(literal.span());
    renamed
}

/// How a macro's tokens seem to use a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seems {
    /// `&x`, `"{x}"`, or a method that `reads` knows.
    Read,
    Unclear,
    /// `&mut x` or `x = ..`
    Changed,
}

/// The most that any mention of `name` seems to do.
pub fn seems(tokens: TokenStream, name: &Ident, reads: &impl Fn(&Ident) -> bool) -> Seems {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |token: Option<&TokenTree>, wanted: char| matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted);
    let each = tokens.iter().enumerate().map(|(index, token)| match token {
        TokenTree::Group(group) => seems(group.stream(), name, reads),
        TokenTree::Ident(ident) if ident == name => {
            let (before, after) = (tokens[..index].last(), &tokens[index + 1..]);
            match (before, after) {
                (Some(TokenTree::Ident(word)), _) if word == "mut" => Seems::Changed,
                _ if is(before, '&') || is(before, '.') => Seems::Read,
                (_, [TokenTree::Punct(equals), ..])
                    if equals.as_char() == '=' && equals.spacing() == Spacing::Alone =>
                {
                    Seems::Changed
                }
                (_, [dot, TokenTree::Ident(method), ..]) if is(Some(dot), '.') && reads(method) => {
                    Seems::Read
                }
                _ => Seems::Unclear,
            }
        }
        _ => Seems::Read,
    });
    each.max().unwrap_or(Seems::Read)
}
