//! Formats code with prettyplease, and lays out the arguments of its macros.
//!
//! prettyplease prints an unknown macro as one run of tokens. So each macro's arguments are hidden
//! behind a word of the same width, and are put back afterwards. They get new white space and
//! nothing else: `twice!(a, b)` may well refuse the comma in `twice!(a, b,)`.

use proc_macro2::{Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::buffer::Cursor;
use syn::parse::{ParseStream, Parser, discouraged::Speculative};
use syn::visit_mut::VisitMut;
use syn::{Expr, MacroDelimiter, Token};

use crate::syntax::text::brackets;

/// prettyplease's own.
const WIDTH: usize = 89;
const INDENT: &str = "    ";

/// The file as formatted Rust. A `select!` has a line for each branch.
pub fn formatted(mut file: syn::File) -> String {
    let code = file.to_token_stream().to_string();
    let mut letters = '\u{4e00}'..='\u{9fa5}';
    let Some(letter) = letters.find(|&letter| !code.contains(letter)) else {
        return prettyplease::unparse(&file);
    };
    let mut hidden = Hidden {
        letter,
        macros: Vec::new(),
    };
    hidden.visit_file_mut(&mut file);
    hidden.restored(&prettyplease::unparse(&file))
}

/// The arguments that were taken out of the macros. Each is now `letter`, its number, and some `_`.
struct Hidden {
    letter: char,
    macros: Vec<List>,
}

impl VisitMut for Hidden {
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let is_word = matches!(
            Vec::from_iter(call.tokens.clone())[..],
            [] | [TokenTree::Ident(_) | TokenTree::Literal(_)]
        );
        if is_word || call.path.is_ident("macro_rules") {
            return;
        }
        call.tokens = self.hide(List::of_macro(call)).into_token_stream();
    }

    /// prettyplease would give each word of a long `frame.name.save(..)` a line of its own.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        syn::visit_mut::visit_expr_mut(self, expr);
        if let Expr::MethodCall(call) = expr
            && let (Expr::Field(field), None) = (&*call.receiver, &call.turbofish)
            && crate::syntax::ident_of(&field.base).is_some()
        {
            let (attrs, method, arguments) = (&call.attrs, &call.method, &call.args);
            let items = vec![vec![quote!(#field.#method).to_string().replace(' ', "")]];
            let is_tall = false;
            let word = self.hide(List { items, is_tall });
            *expr = syn::parse_quote!(#(#attrs)* #word(#arguments));
        }
    }
}

impl Hidden {
    fn hide(&mut self, list: List) -> Ident {
        let width = list.flat().map_or(WIDTH, |flat| flat.len().min(WIDTH));
        let mut word = format!("{}{}", self.letter, self.macros.len());
        word += &"_".repeat(width.saturating_sub(word.len()));
        self.macros.push(list);
        Ident::new(&word, Span::call_site())
    }

    fn restored(&self, text: &str) -> String {
        let mut parts = text.split(self.letter);
        let mut done = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let after = part.trim_start_matches(|c: char| c.is_ascii_digit());
            let number: usize = part[..part.len() - after.len()]
                .parse()
                .expect("we wrote it");
            let (list, mut after) = (&self.macros[number], after.trim_start_matches('_'));
            let before = done.rsplit('\n').next().unwrap_or_default();
            let mut margin = " ".repeat(before.len() - before.trim_start().len());
            let mut lines = list.lines(WIDTH.saturating_sub(margin.len()));
            if margin == before {
                // prettyplease ends the arguments of std's macros with a comma.
                after = after.strip_prefix(',').unwrap_or(after);
                if list.is_one_block() {
                    done.truncate(done.trim_end().len());
                    margin.truncate(margin.len().saturating_sub(INDENT.len()));
                    after = after.trim_start();
                }
            } else if let Some(flat) = list.flat() {
                lines = vec![flat];
            }
            done += &lines.join(&format!("\n{margin}"));
            done += after;
        }
        done
    }
}

/// Lines with no margin. A string literal of several lines stands whole in one of them.
type Lines = Vec<String>;

/// What stands between two brackets: arguments, statements or branches.
struct List {
    items: Vec<Lines>,
    /// Each item gets a line, even if all would fit on one.
    is_tall: bool,
}

impl List {
    fn of_macro(call: &syn::Macro) -> List {
        let plain = call.tokens.to_string();
        // This spells out the groups that have no brackets.
        let mut list = List::of(plain.parse().unwrap_or_default());
        list.is_tall |= matches!(call.delimiter, MacroDelimiter::Brace(_));
        // Without its spaces, `1 . 0` would be another token.
        let words = |text: &str| text.parse().ok().map(words);
        if words(&list.items.concat().join("\n")) != words(&plain) {
            list.items = vec![vec![plain]];
        }
        list
    }

    fn of(tokens: TokenStream) -> List {
        let items = (statements.parse2(tokens.clone()))
            .or_else(|_| items.parse2(tokens.clone()))
            .unwrap_or_else(|_| vec![vec![tokens.to_string()]]);
        let is_branch = |item: &Lines| item[0].contains(" => ");
        let is_tall = items.len() > 1 && items.iter().all(is_branch);
        List { items, is_tall }
    }

    /// All of it on one line, if it can be.
    fn flat(&self) -> Option<String> {
        let is_flat = !self.is_tall && self.items.iter().all(|item| item.len() == 1);
        is_flat.then(|| self.items.concat().join(" "))
    }

    /// Whether it is as in `json!({ .. })`, where the block can open on the macro's own line.
    fn is_one_block(&self) -> bool {
        let opens = |item: &[String]| item.len() > 1 && item[0].ends_with(['{', '[']);
        !self.is_tall && matches!(self.items.as_slice(), [item] if opens(item))
    }

    /// For lines of its own, with this much `room`.
    fn lines(&self, room: usize) -> Lines {
        const SMALL: usize = 10;
        let Some(flat) = self.flat() else {
            let broken = |line: String| match line.rsplit_once(" => ") {
                Some((head, handler))
                    if self.is_tall && line.len() > room && !handler.contains('"') =>
                {
                    vec![format!("{head} =>"), format!("{INDENT}{handler}")]
                }
                _ => vec![line],
            };
            return self.items.concat().into_iter().flat_map(broken).collect();
        };
        let items = self.items.concat();
        if flat.len() > room && items.iter().any(|item| item.len() > SMALL) {
            return items;
        }
        let mut lines = Lines::new();
        for item in items {
            match lines.last_mut() {
                Some(line) if line.len() + item.len() < room => *line += &format!(" {item}"),
                _ => lines.push(item),
            }
        }
        lines
    }
}

fn statements(input: ParseStream) -> syn::Result<Vec<Lines>> {
    let mut found = Vec::new();
    while !input.is_empty() {
        let start = input.cursor();
        if input.fork().parse::<syn::Stmt>().is_ok() {
            input.parse::<syn::Stmt>()?;
        } else {
            input.parse::<Expr>()?;
            if !input.is_empty() {
                return Err(input.error("no statement"));
            }
        }
        found.push(respaced(&between(start, input.cursor())));
    }
    Ok(found)
}

/// Cuts any tokens into items, each with the `,` or `;` that ends it.
fn items(input: ParseStream) -> syn::Result<Vec<Lines>> {
    let mut found = Vec::new();
    while !input.is_empty() {
        found.push(item(input)?);
    }
    Ok(found)
}

/// Expressions, and the tokens between them: `Some(n) = next(), if open => n,` or
/// `peer = %address`.
fn item(input: ParseStream) -> syn::Result<Lines> {
    let (mut lines, mut is_glued) = (vec![String::new()], true);
    while !input.is_empty() {
        let last = lines.last().expect("it starts with a line");
        let (is_handler, is_first) = (last.ends_with("=>"), last.is_empty());
        let follows_operand = last.ends_with(|c: char| c.is_alphanumeric() || "_)]\"".contains(c));
        // In `select!`, a condition follows a comma.
        let is_end = input.peek(Token![;]) || input.peek(Token![,]) && !input.peek2(Token![if]);
        let is_call =
            follows_operand && (input.peek(syn::token::Paren) || input.peek(syn::token::Bracket));
        let (mut is_close, mut glues) = (is_glued || is_call, false);
        let is_in_operator = is_glued && !is_first && last.ends_with(['\'', '-', '=', ':', '.']);
        let parsed = (!is_in_operator).then(|| expression(input, is_handler));
        let part = match parsed.flatten() {
            Some(part) => part,
            None => match input.parse()? {
                TokenTree::Group(group) => bracketed(&group),
                TokenTree::Punct(punct) => {
                    let sign = punct.as_char();
                    is_close |= ",;:".contains(sign) || follows_operand && ".!?".contains(sign);
                    glues = punct.spacing() == Spacing::Joint && sign != ','
                        || sign == ':' && last.ends_with(':')
                        || ".#$".contains(sign)
                        || !follows_operand && "%?&".contains(sign);
                    vec![sign.to_string()]
                }
                word => vec![word.to_string()],
            },
        };
        let ends_block = part.last().is_some_and(|line| line.ends_with('}'));
        append(&mut lines, if is_close { "" } else { " " }, part);
        is_glued = glues;
        if is_end || is_handler && ends_block && !input.peek(Token![,]) {
            break;
        }
    }
    Ok(lines)
}

/// Takes the expression that comes next, or else a type that is a whole argument.
fn expression(input: ParseStream, is_handler: bool) -> Option<Lines> {
    let (value, ty) = (input.fork(), input.fork());
    let parse = match is_handler {
        true => Expr::parse_with_earlier_boundary_rule,
        false => <Expr as syn::parse::Parse>::parse,
    };
    let is_type = ty.parse::<syn::Type>().is_ok() && (ty.is_empty() || ty.peek(Token![,]));
    let ahead = (parse(&value).ok().map(|_| value)).or(is_type.then_some(ty))?;
    let tokens = between(input.cursor(), ahead.cursor());
    input.advance_to(&ahead);
    Some(respaced(&tokens))
}

/// A group that is no expression, such as `{ "id": 7 }`.
fn bracketed(group: &Group) -> Lines {
    let (list, (open, close)) = (List::of(group.stream()), brackets(group));
    let room = WIDTH - MODEL_MARGIN - 2 * INDENT.len();
    match list.flat().filter(|flat| flat.len() <= room) {
        Some(flat) if open == "{" && !flat.is_empty() => vec![format!("{{ {flat} }}")],
        Some(flat) => vec![format!("{open}{flat}{close}")],
        None => {
            let inside = list.lines(room).into_iter();
            let inside = inside.map(|line| format!("{INDENT}{line}"));
            let lines = [open.to_owned()].into_iter().chain(inside);
            lines.chain([close.to_owned()]).collect()
        }
    }
}

/// Where [`model`] prints, which is about where a macro's arguments stand in an arm.
const MODEL_MARGIN: usize = 16;

/// A statement, an expression or a type as prettyplease prints it, and then some closing braces.
fn model(tokens: &TokenStream) -> String {
    let nested = |code| syn::parse2(quote!(mod a { mod b { mod c { fn d() { #code } } } }));
    let file = nested(quote!(#tokens)).or_else(|_| nested(quote!(type __Model = #tokens;)));
    let text = file.map(formatted).unwrap_or_default();
    let (_, inside) = text.split_once("fn d() {").unwrap_or_default();
    inside.replacen("type __Model =", "", 1)
}

/// The tokens, with the white space that they have in their [`model`].
fn respaced(tokens: &TokenStream) -> Lines {
    let model = model(tokens);
    let mut copy = Respacer {
        model: model.trim_start(),
        lines: vec![String::new()],
        is_joint: false,
    };
    copy.tokens(tokens.clone(), &mut 0);
    copy.lines
}

/// Follows a model in which prettyplease has added and removed commas, semicolons and brackets.
struct Respacer<'a> {
    /// What is left of it.
    model: &'a str,
    lines: Lines,
    /// The last token begins an operator, as the first dot of `..` does.
    is_joint: bool,
}

impl Respacer<'_> {
    /// `added` counts the brackets that only the model has, and that are open.
    fn tokens(&mut self, tokens: TokenStream, added: &mut usize) {
        let mut tokens = tokens.into_iter();
        while let Some(token) = tokens.next() {
            if matches!(&token, TokenTree::Punct(it) if it.as_char() == '#')
                && self.doc_comment(added)
            {
                tokens.find(|it| matches!(it, TokenTree::Group(_)));
                continue;
            }
            let TokenTree::Group(group) = token else {
                self.word(&token.to_string(), added);
                self.is_joint =
                    matches!(token, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
                continue;
            };
            self.is_joint = false;
            let ((open, close), mut inside) = (brackets(&group), 0);
            let is_in_model = self.word(open, added);
            self.tokens(group.stream(), &mut inside);
            if is_in_model {
                self.word(close, &mut inside);
            } else {
                self.write(" ", close);
            }
        }
    }

    /// Copies the line, if the model spells the next attribute as a comment.
    fn doc_comment(&mut self, added: &mut usize) -> bool {
        let next = self.model.trim_start_matches([' ', '\n', ',', ';', '{']);
        let comment = next.lines().next().filter(|line| line.starts_with("//"));
        comment.is_some_and(|comment| self.word(comment, added))
    }

    /// Writes it, and tells whether the model has it.
    fn word(&mut self, word: &str, added: &mut usize) -> bool {
        let (mut rest, mut open, mut gap) = (self.model, *added, "");
        loop {
            let (space, next) = rest.split_at(rest.len() - rest.trim_start().len());
            if space.contains('\n') || gap.is_empty() {
                gap = space;
            }
            match (next.chars().next(), next.strip_prefix(word)) {
                (Some('}' | ')'), _) if open > 0 => open -= 1,
                (_, Some(after)) => {
                    (self.model, *added) = (after, open);
                    let is_cramped = word == "}"
                        && gap.is_empty()
                        && self.lines.last().is_some_and(|it| !it.ends_with('{'));
                    self.write(
                        if word == "," {
                            ""
                        } else if is_cramped {
                            " "
                        } else {
                            gap
                        },
                        word,
                    );
                    return true;
                }
                (Some('{' | '('), _) => open += 1,
                (Some(',' | ';'), _) => {}
                _ => {
                    let is_close = self.is_joint || ",;:".contains(word);
                    self.write(if is_close { "" } else { " " }, word);
                    return false;
                }
            }
            rest = &next[1..];
        }
    }

    fn write(&mut self, gap: &str, word: &str) {
        match gap.rsplit_once('\n') {
            Some((_, margin)) => {
                let margin = margin.get(MODEL_MARGIN..).unwrap_or_default();
                self.lines.push(format!("{margin}{word}"));
            }
            None => append(&mut self.lines, gap, vec![word.to_owned()]),
        }
    }
}

/// Goes on with `more` in the last line.
fn append(lines: &mut Lines, gap: &str, more: Lines) {
    let mut more = more.into_iter();
    if let (Some(last), Some(first)) = (lines.last_mut(), more.next()) {
        *last += if last.is_empty() { "" } else { gap };
        *last += &first;
    }
    lines.extend(more);
}

fn between(mut cursor: Cursor, end: Cursor) -> TokenStream {
    let mut tokens = TokenStream::new();
    while let Some((token, next)) = cursor.token_tree().filter(|_| cursor < end) {
        tokens.extend([token]);
        cursor = next;
    }
    tokens
}

/// Each token and each bracket as text.
fn words(tokens: TokenStream) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let (open, close) = brackets(&group);
                found.push(open.to_owned());
                found.extend(words(group.stream()));
                found.push(close.to_owned());
            }
            // The two fields in `pair.0.1` are one token once they are printed.
            TokenTree::Literal(literal) if found.last().is_some_and(|last| last == ".") => {
                let text = literal.to_string();
                let parts = text.split('.').flat_map(|part| [".", part]);
                found.extend(parts.skip(1).map(str::to_owned));
            }
            token => found.push(token.to_string()),
        }
    }
    found
}
