//! Reads the arguments of a macro, where they are Rust that we can recognise.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Attribute, Block, Expr, Ident, Meta, Pat, Stmt, Token, parse_quote};

use super::attributes::condition;
use super::imports::{Imports, last_name, lists};

/// What stands between a macro's brackets.
pub enum Arguments {
    /// Expressions with commas between them, as in `println!` and `join!`.
    List(Vec<Expr>),
    /// The branches of tokio's or futures' `select!`.
    Select(Vec<Branch>),
    /// Anything else, with the statements that can be read in it.
    Unknown(Vec<Stmt>),
}

/// `pattern = future, if condition => handler`, or `else => handler`.
pub struct Branch {
    /// Its `#[cfg]`s.
    pub attributes: Vec<Attribute>,
    /// The pattern and the future.
    pub head: Option<(Pat, Expr)>,
    /// What must hold for the future to be polled.
    pub condition: Option<Expr>,
    /// What runs if this branch wins.
    pub handler: Expr,
}

impl Arguments {
    /// Those of one call.
    pub fn of(call: &syn::Macro, imports: &Imports) -> Arguments {
        let path = imports.resolve(&call.path);
        if is_quotation(call) {
            Arguments::Unknown(Vec::new())
        } else if matches!(path.rsplit("::").next(), Some("select" | "select_biased"))
            && let Ok(branches) = call.parse_body_with(branches)
        {
            Arguments::Select(branches)
        } else if let Ok(list) = call.parse_body_with(Punctuated::<_, Token![,]>::parse_terminated)
        {
            Arguments::List(list.into_iter().collect())
        } else {
            let parts = parts(call.tokens.clone(), Block::parse_within).into_iter();
            Arguments::Unknown(parts.flat_map(|(_, statements)| statements).collect())
        }
    }

    /// Shows their code to `visitor`, in the order of the source.
    pub fn visit(&self, visitor: &mut impl for<'ast> Visit<'ast>) {
        match self {
            Arguments::List(list) => list.iter().for_each(|it| visitor.visit_expr(it)),
            Arguments::Select(branches) => {
                for branch in branches {
                    let future = branch.head.iter().map(|(_, future)| future);
                    let all = future.chain(&branch.condition).chain([&branch.handler]);
                    all.for_each(|it| visitor.visit_expr(it));
                }
            }
            Arguments::Unknown(all) => all.iter().for_each(|it| visitor.visit_stmt(it)),
        }
    }
}

/// Whether the macro takes code as data.
pub fn is_quotation(call: &syn::Macro) -> bool {
    let names = "parse_quote parse_quote_spanned quote quote_spanned stringify";
    lists(names, &name(call))
}

/// What `parser` makes of the tokens, or else of the braces among them, with the conditions of each.
///
/// Those are read from `if #[cfg(a)] { .. } else { .. }` and from `a => { .. } _ => { .. }`.
pub fn parts<T>(
    tokens: TokenStream,
    parser: fn(ParseStream) -> syn::Result<T>,
) -> Vec<(Vec<Meta>, T)> {
    if let Ok(whole) = parser.parse2(tokens.clone()) {
        return vec![(Vec::new(), whole)];
    }
    let (mut found, mut before, mut earlier) = (Vec::new(), Vec::new(), Vec::<Meta>::new());
    for token in tokens {
        let body = match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => group.stream(),
            _ => {
                before.push(token);
                continue;
            }
        };
        let head = Vec::from_iter(before.iter().map(TokenTree::to_string));
        let head = Vec::from_iter(head.iter().map(String::as_str));
        let start = usize::from(head.first() == Some(&","));
        let own = match (&head[start..], &before[start..]) {
            ([.., "if", "#", _], [.., TokenTree::Group(attribute)]) => {
                let list = syn::parse2::<syn::MetaList>(attribute.stream());
                list.ok().and_then(|it| condition(it.tokens))
            }
            ([.., "=", ">"], [own @ .., _, _]) => condition(own.iter().cloned().collect()),
            _ => None,
        };
        if !matches!(head[..], ["else", ..] | [.., "=", ">"]) {
            earlier.clear();
        }
        for (mut conditions, part) in parts(body, parser) {
            conditions.extend(earlier.iter().map(|it| parse_quote!(not(#it))));
            conditions.extend(own.clone());
            found.push((conditions, part));
        }
        earlier.extend(own);
        before.clear();
    }
    found
}

/// The calls among tokens that are no Rust as a whole, such as `load()` in `info!(size = %load())`.
pub fn calls(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut found = Vec::new();
    while !input.is_empty() {
        let rest = input.fork();
        match rest.parse() {
            Ok(it @ (Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_))) => {
                found.push(it);
                input.advance_to(&rest);
            }
            _ => match input.parse()? {
                TokenTree::Group(group) => found.extend(calls.parse2(group.stream())?),
                _ => continue,
            },
        }
    }
    Ok(found)
}

/// Each name and keyword among the tokens, at any depth.
pub fn words(tokens: TokenStream) -> Vec<Ident> {
    let words = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => words(group.stream()),
        TokenTree::Ident(word) => vec![word],
        _ => Vec::new(),
    });
    words.collect()
}

/// `select` for `tokio::select!`.
pub fn name(call: &syn::Macro) -> String {
    last_name(&call.path)
}

fn branches(input: ParseStream) -> syn::Result<Vec<Branch>> {
    // `biased;`
    if input.peek2(Token![;]) {
        input.parse::<Ident>()?;
        input.parse::<Token![;]>()?;
    }
    let mut branches = Vec::new();
    while !input.is_empty() {
        let attributes = input.call(Attribute::parse_outer)?;
        let (mut head, mut condition) = (None, None);
        if input.peek2(Token![=>]) {
            // `else`, `default` or `complete`
            input.parse::<TokenTree>()?;
        } else {
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            input.parse::<Token![=]>()?;
            head = Some((pattern, input.parse()?));
            if input.parse::<Option<Token![,]>>()?.is_some() {
                input.parse::<Token![if]>()?;
                condition = Some(input.parse()?);
            }
        }
        input.parse::<Token![=>]>()?;
        let handler = Expr::parse_with_earlier_boundary_rule(input)?;
        input.parse::<Option<Token![,]>>()?;
        branches.push(Branch {
            attributes,
            head,
            condition,
            handler,
        });
    }
    Ok(branches)
}
