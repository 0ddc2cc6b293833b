//! Reads the arguments of a macro, where they are Rust that we can recognise.

use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Pat, Token};

/// What stands between a macro's brackets.
pub enum Arguments {
    /// Expressions with commas between them, as in `println!` and `join!`.
    List(Vec<Expr>),
    /// The branches of tokio's or futures' `select!`.
    Select(Vec<Branch>),
    /// Anything else.
    Unknown,
}

/// `pattern = future, if condition => handler`, or `else => handler`.
pub struct Branch {
    /// The pattern and the future.
    pub head: Option<(Pat, Expr)>,
    /// What must hold for the future to be polled.
    pub condition: Option<Expr>,
    /// What runs if this branch wins.
    pub handler: Expr,
}

impl Arguments {
    /// Those of one call.
    pub fn of(call: &syn::Macro) -> Arguments {
        if matches!(name(call).as_str(), "select" | "select_biased")
            && let Ok(branches) = call.parse_body_with(branches)
        {
            return Arguments::Select(branches);
        }
        match Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone()) {
            Ok(list) => Arguments::List(list.into_iter().collect()),
            Err(_) => Arguments::Unknown,
        }
    }

    /// Shows each expression to `visitor`, in the order of the source.
    pub fn visit(&self, visitor: &mut impl for<'ast> Visit<'ast>) {
        match self {
            Arguments::List(list) => list.iter().for_each(|each| visitor.visit_expr(each)),
            Arguments::Select(branches) => {
                for branch in branches {
                    let future = branch.head.iter().map(|(_, future)| future);
                    let all = future.chain(&branch.condition).chain([&branch.handler]);
                    all.for_each(|each| visitor.visit_expr(each));
                }
            }
            Arguments::Unknown => {}
        }
    }
}

/// `select` for `tokio::select!`.
pub fn name(call: &syn::Macro) -> String {
    last_name(&call.path)
}

/// The last segment of a path, without `r#`.
pub fn last_name(path: &syn::Path) -> String {
    let last = path.segments.last();
    last.map_or_else(String::new, |last| {
        syn::ext::IdentExt::unraw(&last.ident).to_string()
    })
}

fn branches(input: ParseStream) -> syn::Result<Vec<Branch>> {
    // `biased;`
    if input.peek2(Token![;]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    let mut branches = Vec::new();
    while !input.is_empty() {
        let (mut head, mut condition) = (None, None);
        if input.peek2(Token![=>]) {
            // `else`, `default` or `complete`
            input.parse::<proc_macro2::TokenTree>()?;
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
            head,
            condition,
            handler,
        });
    }
    Ok(branches)
}
