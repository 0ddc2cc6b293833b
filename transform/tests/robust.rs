//! The transform gives code or one error for anything, and never panics.

use std::fs;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use unawait_transform::{check_nesting, compile, expand, passes};

/// Every `async fn` with a body, inside macros too.
fn async_fns(tokens: TokenStream, found: &mut Vec<TokenStream>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for (start, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            async_fns(group.stream(), found);
        }
        let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        if matches!(token, TokenTree::Ident(word) if word == "async")
            && let Some(length) = tokens[start..].iter().position(is_body)
        {
            let item: TokenStream = tokens[start..=start + length].iter().cloned().collect();
            found.extend(syn::parse2::<syn::ItemFn>(item.clone()).ok().map(|_| item));
        }
    }
}

#[test]
fn takes_every_async_fn_in_tokio() {
    let metadata = cargo_metadata::MetadataCommand::new().exec().unwrap();
    let tokio = metadata
        .packages
        .iter()
        .find(|package| package.name == "tokio")
        .unwrap();
    let mut functions = Vec::new();
    for file in walkdir::WalkDir::new(tokio.manifest_path.parent().unwrap()) {
        let path = file.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            async_fns(
                fs::read_to_string(path).unwrap().parse().unwrap(),
                &mut functions,
            );
        }
    }
    println!("tokio {} has {} async fns", tokio.version, functions.len());
    assert!(functions.len() > 1000);
    // A stage that does not parse comes out as a run of tokens, with a space before each `;`.
    for function in functions.iter().step_by(4) {
        for stage in passes(quote!(), function.clone(), 2021).unwrap() {
            let is_laid_out = !stage.text.contains("__unawait") && !stage.text.contains(") ; ");
            assert!(is_laid_out, "{}", stage.text);
        }
    }
    let faults = functions.into_iter().filter_map(|function| {
        let parsed = compile(quote!(), function.clone(), 2021)
            .and_then(|machine| syn::parse2::<syn::ItemFn>(machine.code));
        parsed
            .err()
            .map(|error| format!("{error}: {:.200}", function.to_string()))
    });
    assert_eq!(faults.collect::<Vec<_>>(), Vec::<String>::new());
}

fn expanded(body: &str) -> String {
    expand(
        quote!(),
        format!("async fn f() {{ {body} }}").parse().unwrap(),
    )
    .to_string()
}

/// Ways to nest, each as what goes before and after the code inside.
const NESTINGS: [(&str, &str); 11] = [
    ("(", ")"),
    ("{", "}"),
    ("g(", ").await"),
    ("", ".m().await"),
    ("a().await + ", ""),
    ("if c { a().await } else ", ""),
    ("loop { a().await; ", "}"),
    ("match a().await { _ => ", "}"),
    ("|| ", ""),
    ("|a, b| ", ""),
    ("move |a, b| 1 | ", ""),
];

fn nested((before, after): (&str, &str), depth: usize) -> String {
    format!(
        "let _x = {}{{ x.await }}{};",
        before.repeat(depth),
        after.repeat(depth)
    )
}

#[test]
fn refuses_what_nests_too_deeply() {
    for nesting in NESTINGS {
        assert!(
            expanded(&nested(nesting, 300)).contains("levels deep"),
            "{nesting:?}"
        );
    }
}

#[test]
fn a_flat_list_has_no_depth() {
    let depth_of = |code: String| check_nesting(&code.parse().unwrap());
    for item in [
        "1 << 3", "A << b", "A | B", "a || b", "|a, b| a", "1 < b", "a <= b",
    ] {
        assert!(depth_of(format!("{item}, ").repeat(1000)).is_ok(), "{item}");
    }
    for level in ["A<B, ", "A<<B as C>::D, ", "A<<B<C, "] {
        assert!(depth_of(level.repeat(1000)).is_err(), "{level}");
    }
}

#[test]
fn takes_all_that_is_within_the_limit_on_the_compilers_stack() {
    let deepest_of_each = || {
        for nesting in NESTINGS {
            let fits =
                |depth: &usize| check_nesting(&nested(nesting, depth + 8).parse().unwrap()).is_ok();
            let depth = (1..300).rev().find(fits).unwrap();
            assert!(depth >= 40, "{nesting:?} stops at {depth}");
            assert!(
                !expanded(&nested(nesting, depth)).contains("compile_error"),
                "{nesting:?}"
            );
        }
    };
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(deepest_of_each).unwrap().join().unwrap();
}
