//! How `expand` and `passes` lay out the arguments of a macro.

use insta::assert_snapshot;
use proc_macro2::{TokenStream, TokenTree};

use crate::Scratch;

#[test]
fn branches_statements_and_arguments_read_as_such() {
    let file = Scratch::new(include_str!("../samples/macros.rs"));
    assert_snapshot!("short", file.stdout("expand a.rs serve --short"));
    for view in ["expand a.rs serve", "passes a.rs serve"] {
        let text = file.stdout(view);
        for row in ["biased;", "if rows.len() < 3 {", "\"count\": -1"] {
            assert!(text.lines().any(|line| line.trim() == row), "{row}\n{text}");
        }
    }
}

/// The arguments of each `m!`, with one space between any two tokens.
fn arguments(tokens: TokenStream) -> Vec<String> {
    fn spaced(tokens: TokenStream) -> String {
        let word = |token| match token {
            TokenTree::Group(it) => format!("{:?}[{}]", it.delimiter(), spaced(it.stream())),
            token => token.to_string(),
        };
        Vec::from_iter(tokens.into_iter().map(word)).join(" ")
    }
    let (tokens, mut found) = (Vec::from_iter(tokens), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match (&tokens[..at], token) {
            ([.., TokenTree::Ident(name), TokenTree::Punct(_)], TokenTree::Group(it))
                if name == "m" =>
            {
                found.push(spaced(it.stream()))
            }
            (_, TokenTree::Group(group)) => found.extend(arguments(group.stream())),
            _ => {}
        }
    }
    found
}

#[test]
fn the_tokens_stay_the_same() {
    let long = "a_name_that_is_long_enough_to_need_a_line_of_its_own";
    for inside in [
        format!("{long}, {long}"),
        format!("f({long}, {long}), g(a,),"),
        format!("|x| {long}.{long}(x).{long}()"),
        format!("match x {{ A => {{ 1 }}, | B => {long}({long}), C => {{}} }}"),
        "let a = (1);; S { .. } = b; if a { b = 1 } c".to_owned(),
        "\"two\n    lines\", n!(r\"two\n lines\", 1 . 0, x.0.1)".to_owned(),
        "/// Doc\n fn f<'a>(x: &'a u8) {} #[a] struct S;".to_owned(),
        "'a: <T as U>::V, $x, a <- b, ..=, \u{4e00}0".to_owned(),
        "<p class=\"a\">{ b }</p>".to_owned(),
        "0, ".repeat(60),
    ] {
        let call = format!("m!({inside})");
        let text = Scratch::new(format!("async fn f() {{ {call}; }}")).stdout("expand a.rs f");
        let mut printed = arguments(text.parse().unwrap());
        printed.dedup();
        assert_eq!(printed, arguments(call.parse().unwrap()), "{text}");
    }
}

#[test]
fn an_operator_stays_in_one_piece() {
    let file = Scratch::new("async fn f() { m!(S { .. } | 1..=2 if a::b(c) => d -> e); }");
    let text = file.stdout("expand a.rs f --short");
    assert!(
        text.contains("m!(S { .. } | 1..=2 if a::b(c) => d -> e)"),
        "{text}"
    );
    let file = Scratch::new("async fn f(p: P) { g().await; println!(\"{}\", p.0.1); }");
    assert!(
        file.stdout("expand a.rs f --short")
            .contains("println!(\"{}\", frame.p.0.1);")
    );
}

#[test]
fn macros_inside_macros_take_no_exponential_time() {
    let nested = format!("{}0{}", "m!(1, ".repeat(40), ")".repeat(40));
    let text =
        Scratch::new(format!("async fn f() {{ {nested}; }}")).stdout("expand a.rs f --short");
    assert_eq!(text.matches("m!(").count(), 40);
}
