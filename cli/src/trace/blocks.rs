//! Gives an `async` block a machine in the copy, where it is certain what the block captures.
//!
//! `async move { tx.send(1).await }` becomes this, whose macro leaves only the machine's body:
//!
//! ```text
//! async move { let _ = (&tx,); traced_block!(async fn async_block(mut tx: _) -> _ { tx.send(1).await }).await }
//! ```

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{FnArg, Pat};
use unawait_views::source::{Form, Function, Source};

/// What stands before the block's braces and after them.
pub fn around(source: &Source, block: &Function) -> Option<(String, &'static str)> {
    let mut tokens = Vec::new();
    flatten(block.item.block.to_token_stream(), &mut tokens);
    let mut captures = Vec::new();
    for input in &block.item.sig.inputs {
        let FnArg::Typed(input) = input else {
            return None;
        };
        let Pat::Ident(name) = &*input.pat else {
            return None;
        };
        captures.push(name.ident.to_string());
    }
    let is_move = source.text[block.bytes()]["async".len()..]
        .trim_start()
        .starts_with("move");
    if block.form != Form::Block
        || !is_move && !captures.is_empty()
        || tokens.iter().any(|token| token == "self")
        || captures.iter().any(|name| may_be_split(name, &tokens))
    {
        return None;
    }
    // A block drops its captures in the order of their first uses, and a function last to first.
    let uses = |token: &String, name: &str| {
        token == name
            || [":", "}"]
                .iter()
                .any(|end| token.contains(&format!("{{{name}{end}")))
    };
    captures.sort_by_key(|name| tokens.iter().position(|token| uses(token, name)));
    let borrows = String::from_iter(captures.iter().map(|name| format!("&{name},")));
    let parameters = String::from_iter(captures.iter().rev().map(|name| format!("mut {name}: _,")));
    let head = format!("async fn async_block({parameters}) -> _ ");
    Some((
        format!("{{ let _ = ({borrows}); ::unawait::traced_block!({head}"),
        ").await }",
    ))
}

/// With `pair.0`, `let (a, _) = pair;` or `match pair { … }` a block takes only a part of `pair`.
/// The machine would take it all, and so drop the rest later.
fn may_be_split(name: &str, tokens: &[String]) -> bool {
    let token = |at: usize| tokens.get(at).map_or("", String::as_str);
    (1..tokens.len())
        .filter(|&at| token(at) == name)
        .any(|at| match token(at + 1) {
            "." => !["await", "."].contains(&token(at + 2)) && !["(", ":"].contains(&token(at + 3)),
            _ => {
                ["=", "match"].contains(&token(at - 1)) || token(at.saturating_sub(3)) == "matches"
            }
        })
}

/// Each token as text, with `(` or `{` before each group and `)` after it.
fn flatten(tokens: TokenStream, all: &mut Vec<String>) {
    for token in tokens {
        let TokenTree::Group(group) = token else {
            all.push(token.to_string());
            continue;
        };
        let is_round = group.delimiter() == Delimiter::Parenthesis;
        all.push(if is_round { "(" } else { "{" }.to_owned());
        flatten(group.stream(), all);
        all.push(")".to_owned());
    }
}
