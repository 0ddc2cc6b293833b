//! `snapshot`, as a user's test calls it.

use std::fs;
use std::panic::catch_unwind;

use unawait_views::{View, snapshot};

const VIEWS: [View; 3] = [View::Graph, View::Short, View::Expansion];

/// The view of `f` in a package of this edition.
fn in_edition(edition: u16, source: &str, view: View) -> String {
    let folder = tempfile::Builder::new().prefix("é a").tempdir().unwrap();
    let manifest = format!(
        "workspace = {{}}\nlib.path = 'a.rs'\npackage = {{ name = 'a', edition = '{edition}' }}"
    );
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.path().join("a.rs"), source).unwrap();
    snapshot(folder.path().join("a.rs"), "f", view)
}

fn of(source: &str, view: View) -> String {
    in_edition(2024, source, view)
}

fn message(call: impl FnOnce() -> String + std::panic::UnwindSafe) -> String {
    *catch_unwind(call).unwrap_err().downcast().unwrap()
}

#[test]
fn machines_with_the_same_outline_differ() {
    let branches = "async fn f(n: u32) { if n > 0 { return fetch(1).await; } save(2).await }";
    let straight = "async fn f(n: u32) { fetch(n).await; save(2).await }";
    for view in VIEWS {
        assert_ne!(of(branches, view), of(straight, view));
    }
    insta::assert_snapshot!(of(branches, View::Graph), @r"
    f
      Start: n (live)
        true -> Fetch
        false -> Save
      Fetch
        -> return
      Save
        -> return
    ");
}

#[test]
fn moving_commenting_and_formatting_change_nothing() {
    let terse = "impl A { #[suspend] async fn f(&self, größe: String) -> Result<u32, E> {
        let word = größe.trim(); for n in 0..3 { match self.get(n, word).await? {
        Some((a, b)) if a > b => { tokio::select! { x = one(a) => show(x), _ = two() => {} } }
        _ => break } } #[suspend] async fn inner(n: u8) -> u8 { go().await; n } Ok(1) } }";
    let airy = terse
        .replace(", ", ", // a comment\n")
        .replace("; ", ";\n\n/* 12 */")
        .replace('.', "\n.")
        .replace("\n.\n.", "..")
        .replacen("#[suspend]", "/// Its doc.\n#[suspend]", 1);
    let saved = format!("\u{feff}#!/bin/run\n{}{airy}", "// above\n".repeat(995));
    for view in VIEWS {
        assert_eq!(of(&saved.replace('\n', "\r\n"), view), of(terse, view));
    }
}

#[test]
fn the_users_own_numbers_stay() {
    let source = r#"async fn f() { go(1, 100001, 100002, "Line 1: Start 1").await }"#;
    for view in [View::Short, View::Expansion] {
        let text = of(source, view);
        assert!(
            text.contains(r#"go(1, 100001, 100002, "Line 1: Start 1")"#),
            "{text}"
        );
        let ours = text.replace("100001, 100002", "");
        assert!(!ours.contains("10000"), "{text}");
    }
}

#[test]
fn the_edition_is_the_packages() {
    // The guard lives through `else` before 2024.
    let source = "async fn f(m: M) { if let Some(_) = m.lock().get() {} else { go().await } }";
    let [old, new] = [2021, 2024].map(|edition| in_edition(edition, source, View::Graph));
    let kept = |graph: &str| graph.matches('(').count();
    assert!(kept(&old) > kept(&new), "{old}\n{new}");
}

#[test]
fn a_mistake_names_its_cause_and_its_place() {
    let missing = message(|| snapshot("no such.rs", "f", View::Graph));
    assert!(missing.starts_with("cannot read no such.rs: "), "{missing}");
    for (source, expected) in [
        ("async fn g() {}", "has no async fn named `f`"),
        (
            "mod a { async fn f() {} } mod b { async fn f() {} }",
            "b::f (line 1)",
        ),
        ("\nasync fn f( {}", "a.rs:2:"),
        ("\n\n#[suspend(nonsense)] async fn f() {}", "a.rs:3:"),
    ] {
        let message = message(|| of(source, View::Short));
        assert!(message.contains(expected), "{message}");
    }
}
