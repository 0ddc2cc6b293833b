//! What can be read off the tokens of a macro, whose grammar is unknown.

use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};
use syn::{Ident, ext::IdentExt, parse::Parser};

/// A token, from which one can look at its neighbours inside the same brackets.
#[derive(Clone)]
pub struct Cursor {
    tokens: Rc<[TokenTree]>,
    position: usize,
}

/// A cursor for each token, in the order of the source, inside brackets too.
pub fn cursors(tokens: TokenStream) -> Vec<Cursor> {
    let mut all = Vec::new();
    for cursor in outermost(tokens) {
        all.push(cursor.clone());
        if let TokenTree::Group(group) = cursor.token() {
            all.extend(cursors(group.stream()));
        }
    }
    all
}

pub fn outermost(tokens: TokenStream) -> impl Iterator<Item = Cursor> {
    let tokens: Rc<[TokenTree]> = tokens.into_iter().collect();
    (0..tokens.len()).map(move |position| {
        let tokens = tokens.clone();
        Cursor { tokens, position }
    })
}

/// A cursor for each place where the tokens have this name.
pub fn find(tokens: TokenStream, name: &Ident) -> impl Iterator<Item = Cursor> {
    (cursors(tokens).into_iter()).filter(move |cursor| cursor.word(0) == Some(name))
}

/// Replaces each token but the brackets with what `change` gives for it.
fn rewrite(tokens: TokenStream, change: &impl Fn(&Cursor) -> Option<TokenTree>) -> TokenStream {
    let each = outermost(tokens).filter_map(|cursor| match cursor.token() {
        TokenTree::Group(group) => Some(super::regroup(group, rewrite(group.stream(), change))),
        _ => change(&cursor),
    });
    each.collect()
}

impl Cursor {
    fn token(&self) -> &TokenTree {
        &self.tokens[self.position]
    }

    fn near(&self, offset: isize) -> Option<&TokenTree> {
        self.tokens.get(self.position.checked_add_signed(offset)?)
    }

    /// The identifier so many tokens further on, if that is one.
    pub fn word(&self, offset: isize) -> Option<&Ident> {
        match self.near(offset)? {
            TokenTree::Ident(word) => Some(word),
            _ => None,
        }
    }

    fn spacing(&self, offset: isize, wanted: char) -> Option<Spacing> {
        match self.near(offset)? {
            TokenTree::Punct(punct) if punct.as_char() == wanted => Some(punct.spacing()),
            _ => None,
        }
    }

    pub fn has(&self, offset: isize, wanted: char) -> bool {
        self.spacing(offset, wanted).is_some()
    }

    fn group(&self, offset: isize) -> Option<&Group> {
        match self.near(offset)? {
            TokenTree::Group(group) => Some(group),
            _ => None,
        }
    }

    fn has_arguments(&self, offset: isize) -> bool {
        self.group(offset).map(Group::delimiter) == Some(Delimiter::Parenthesis)
    }

    /// It is the `len` of `rows.len`, and not the `end` of `0..end`.
    pub fn is_member(&self) -> bool {
        self.has(-1, '.') && !self.has(-2, '.')
    }

    /// It is the `fs` of `fs::read`.
    fn starts_path(&self) -> bool {
        self.spacing(1, ':') == Some(Spacing::Joint) && self.has(2, ':')
    }

    /// It is the `vec` of `vec![..]`.
    pub fn is_macro(&self) -> bool {
        self.word(0).is_some() && self.has(1, '!') && self.group(2).is_some()
    }

    /// The `len` after the `rows` of `rows.len`.
    fn member(&self) -> Option<&Ident> {
        self.word(2).filter(|_| self.has(1, '.'))
    }

    /// The `get` after the `request` of `request.headers.get(..)`.
    fn method(&self) -> Option<&Ident> {
        let mut members = (2..).step_by(2).take_while(|at| self.has(at - 1, '.'));
        self.word(members.find(|at| self.has_arguments(at + 1) || self.has(at + 1, ':'))?)
    }

    /// The name here, unless it is evidently a keyword, a field, a label, a macro or a part of a path.
    fn variable(&self) -> Option<&Ident> {
        let in_path = self.starts_path() || self.has(-1, ':') && self.has(-2, ':');
        let is_other = self.is_member() || in_path || self.is_macro() || self.has(-1, '\'');
        let is_name = |word: &&Ident| *word == "self" || !is_keyword(&word.to_string());
        self.word(0).filter(|_| !is_other).filter(is_name)
    }

    /// It is a whole argument after a format string, or a field of it is.
    fn is_formatted(&self) -> bool {
        let is_format = |position| {
            let tokens = self.tokens.clone();
            (Cursor { tokens, position }.string()).is_some_and(|text| !holes(&text).is_empty())
        };
        let end = if self.member().is_some() { 3 } else { 1 };
        let is_whole = self.has(-1, ',') && (self.has(end, ',') || self.near(end).is_none());
        is_whole && (0..self.position).any(is_format)
    }

    /// The value of the string literal here.
    fn string(&self) -> Option<String> {
        let TokenTree::Literal(literal) = self.token() else {
            return None;
        };
        match syn::Lit::new(literal.clone()) {
            syn::Lit::Str(text) => Some(text.value()),
            _ => None,
        }
    }
}

pub fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do \
        dyn else enum extern false final fn for if impl in let loop macro match mod move mut \
        override priv pub ref return self static struct super trait true try type typeof unsafe \
        unsized use virtual where while yield";
    super::lists(KEYWORDS, name)
}

/// The names that may be variables, those in format strings included.
pub fn possible_variables(tokens: TokenStream) -> Vec<Ident> {
    let names = |cursor: Cursor| match cursor.string() {
        Some(text) => captures(&text, cursor.token().span()),
        None => Vec::from_iter(cursor.variable().cloned()),
    };
    cursors(tokens).into_iter().flat_map(names).collect()
}

/// Whether the tokens have `name(..)`.
pub fn is_called(tokens: TokenStream, name: &Ident) -> bool {
    find(tokens, name).any(|cursor| cursor.has_arguments(1))
}

/// The method, if the tokens have the name only once, and that in `name.method(..)`.
pub fn only_method(tokens: TokenStream, name: &Ident) -> Option<Ident> {
    let mentions = possible_variables(tokens.clone());
    let is_once = mentions.iter().filter(|it| *it == name).count() == 1;
    // In `other.name.method()` it is a field.
    let is_field = find(tokens.clone(), name).any(|cursor| cursor.has(-1, '.'));
    let call = find(tokens, name).find(|it| it.member().is_some() && it.has_arguments(3))?;
    call.member().filter(|_| is_once && !is_field).cloned()
}

/// Whether the tokens have `name.field`, as against `name.method()`.
pub fn names_field(tokens: TokenStream, name: &Ident) -> bool {
    find(tokens, name).any(|cursor| cursor.has(1, '.') && !cursor.has_arguments(3))
}

/// The fields, if the tokens have the name only as in `name.field`.
pub fn only_fields(tokens: TokenStream, name: &Ident) -> Option<Vec<Ident>> {
    let mentions = possible_variables(tokens.clone());
    let found = find(tokens, name).filter(|it| it.variable().is_some() && !it.has_arguments(3));
    let fields =
        Vec::from_iter(found.filter_map(|it| it.member().filter(|_| !it.has(3, ':')).cloned()));
    let is_field = |field: &Ident| field != "await";
    let count = mentions.iter().filter(|it| *it == name).count();
    (fields.len() == count && count > 0 && fields.iter().all(is_field)).then_some(fields)
}

/// Whether the tokens have `#[cfg(..)]`, also as `#[cfg_attr(.., cfg(..))]`.
pub fn has_cfg(tokens: TokenStream) -> bool {
    let is_cfg = |group: &Group| is_called(group.stream(), &Ident::new("cfg", group.span()));
    (cursors(tokens).iter()).any(|cursor| cursor.has(0, '#') && cursor.group(1).is_some_and(is_cfg))
}

/// Whether the tokens have an await, or a macro that might.
pub fn may_await(tokens: TokenStream) -> bool {
    (cursors(tokens).iter()).any(|it| it.is_macro() || it.word(0).is_some_and(|it| it == "await"))
}

/// Whether the tokens have a `break` or a `continue` without a label.
pub fn has_bare_jump(tokens: TokenStream) -> bool {
    let is_jump = |word: &Ident| word == "break" || word == "continue";
    (cursors(tokens).iter()).any(|it| it.word(0).is_some_and(is_jump) && !it.has(1, '\''))
}

/// The names in a format string: `{name}`, `{:name$}` and `{:.name$}`.
pub fn captures(text: &str, span: Span) -> Vec<Ident> {
    let mut names = Vec::new();
    for (argument, options) in holes(text) {
        let counts = options.split('$').take(options.matches('$').count());
        let counts = counts.filter_map(|count| count.rsplit(|c| !is_in_name(c)).next());
        // The `0` of `{:0width$}` is a flag.
        let counts = counts.map(|count| count.trim_start_matches('0'));
        for name in [argument.trim()].into_iter().chain(counts) {
            names.extend(identifier(name, span).filter(|name| !names.contains(name)));
        }
    }
    names
}

/// Whether a format string has `{:p}`.
pub fn shows_address(text: &str) -> bool {
    (holes(text).iter()).any(|(_, options)| options.ends_with('p'))
}

/// The two halves of each `{argument:options}` in a format string.
fn holes(mut text: &str) -> Vec<(&str, &str)> {
    let mut holes = Vec::new();
    while let Some((_, after)) = text.split_once('{') {
        if let Some(escaped) = after.strip_prefix('{') {
            text = escaped;
            continue;
        }
        let (argument, mut options) = after.split_at(after.find([':', '}']).unwrap_or(after.len()));
        // Any character can be the fill, if an alignment follows it: `{:}>8}` pads with braces.
        if let Some((at, '<' | '^' | '>')) = options.char_indices().nth(2)
            && options.starts_with(':')
        {
            options = &options[at..];
        }
        (options, text) = options.split_once('}').unwrap_or((options, ""));
        holes.push((argument, options));
    }
    holes
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The variable that `"{name}"` means. For `"{type}"` that is `r#type`.
fn identifier(name: &str, span: Span) -> Option<Ident> {
    let is_valid = !name.starts_with(char::is_numeric)
        && name.chars().all(is_in_name)
        && !["", "_", "Self", "super", "crate"].contains(&name);
    let is_raw = is_keyword(name) && name != "self";
    let text = is_valid.then(|| format!("{}{name}", if is_raw { "r#" } else { "" }))?;
    let mut ident = Ident::parse_any.parse_str(&text).ok()?;
    ident.set_span(span);
    Some(ident)
}

/// `must!((file.name()))` for `must!(file.name())`, if `name` is `file`.
pub fn bracket_call(tokens: TokenStream, name: &Ident) -> TokenStream {
    let (mut rest, mut done) = (tokens.into_iter(), TokenStream::new());
    while let Some(token) = rest.next() {
        done.extend([match &token {
            TokenTree::Group(group) => super::regroup(group, bracket_call(group.stream(), name)),
            TokenTree::Ident(ident) if ident == name => {
                let call = [token].into_iter().chain(rest.by_ref().take(3));
                Group::new(Delimiter::Parenthesis, call.collect()).into()
            }
            _ => token,
        }]);
    }
    done
}

/// The rules of a `macro_rules!` without their `$names`, which are not variables.
pub fn without_metavariables(rules: TokenStream) -> TokenStream {
    rewrite(rules, &|cursor| {
        (!cursor.has(-1, '$') || cursor.word(0).is_none()).then(|| cursor.token().clone())
    })
}

/// Gives the variable `self` another name, in `self.id` and in `"{self:?}"` but not in `self::f`.
pub fn rename_self(tokens: TokenStream, new: &Ident) -> TokenStream {
    rewrite(tokens, &|cursor| {
        let mut token = match (cursor.word(0), cursor.string()) {
            (Some(word), _) if word == "self" && !cursor.starts_path() => new.clone().into(),
            (_, Some(text)) if holes(&text).iter().any(|(name, _)| *name == "self") => {
                let renamed = |piece: &str| {
                    let piece = piece.replace("{self}", &format!("{{{new}}}"));
                    piece.replace("{self:", &format!("{{{new}:"))
                };
                Literal::string(&Vec::from_iter(text.split("{{").map(renamed)).join("{{")).into()
            }
            _ => cursor.token().clone(),
        };
        token.set_span(cursor.token().span());
        Some(token)
    })
}

/// How a macro's tokens seem to use a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seems {
    /// `&x`, `"{x}"`, `"{}", x.name`, or a method that `reads` knows.
    Read,
    Unclear,
    /// `&mut x` or `x = ..`
    Changed,
}

/// The most that any mention of `name` seems to do.
pub fn seems(tokens: TokenStream, name: &Ident, reads: &impl Fn(&Ident) -> bool) -> Seems {
    let each = find(tokens, name).map(|cursor| match cursor.word(-1) {
        Some(word) if word == "mut" => Seems::Changed,
        _ if cursor.has(-1, '.') || cursor.is_formatted() => Seems::Read,
        _ if cursor.has(-1, '&') && !cursor.has_arguments(3) => Seems::Read,
        _ if cursor.spacing(1, '=') == Some(Spacing::Alone) => Seems::Changed,
        _ if cursor.method().is_some_and(reads) => Seems::Read,
        _ => Seems::Unclear,
    });
    each.max().unwrap_or(Seems::Read)
}
