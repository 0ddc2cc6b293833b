//! What `graph` writes on each arrow. `tests/render` checks that a picture then shows it.

use crate::Scratch;

/// Checks the arrows of a function with this `body`, as `From -> To: label`, but for `Suspended`.
#[track_caller]
fn check(body: &str, expected: &[&str]) {
    let dot =
        Scratch::new(format!("async fn f() {{ {body} }}")).stdout("graph a.rs f --format dot");
    let name = |node: &str| {
        let (_, rest) = dot.split_once(&format!("    {node} [label=\"")).unwrap();
        rest.split_once("\\n").unwrap().0
    };
    let arrow = |line: &str| {
        let (ends, label) = line.split_once(" [label=\"").unwrap_or((line, ""));
        let (from, to) = ends.trim().trim_end_matches(';').split_once(" -> ")?;
        let label = label.trim_end_matches("\"];").replace("\\n", " ");
        Some(
            format!("{} -> {}: {label}", name(from), name(to))
                .trim_end_matches([':', ' '])
                .to_owned(),
        )
    };
    let lines = dot.lines().filter(|line| !line.contains("Suspended"));
    assert_eq!(Vec::from_iter(lines.filter_map(arrow)), expected);
}

#[test]
fn a_condition_is_true_or_false() {
    check(
        "while go() { a().await }",
        &[
            "Start -> While",
            "While -> A: true",
            "While -> return: false",
            "A -> While",
        ],
    );
}

#[test]
fn a_pattern_names_its_branch() {
    check(
        "match x { 1..=9 => a().await, [n, ..] if n > 0 => b().await, _ => {} }",
        &[
            "Start -> A: 1..=9",
            "Start -> B: [n, ..] if ..",
            "Start -> return: _",
            "A -> return",
            "B -> return",
        ],
    );
    check(
        "let Ok(n) = x else { return }; a(n).await",
        &["Start -> A: Ok(n)", "Start -> return: else", "A -> return"],
    );
}

#[test]
fn a_question_mark_returns() {
    check(
        "a().await?; b().await?; Ok(())",
        &[
            "Start -> A",
            "A -> B",
            "A -> return: Err",
            "B -> return: Err or else",
        ],
    );
}

#[test]
fn a_jump_in_code_that_does_not_suspend_has_its_branches() {
    check(
        "loop { a().await; if stop() { break } if skip() { continue } b().await } c().await",
        &[
            "Start -> A",
            "A -> A: false, true",
            "A -> B: false, false",
            "A -> C: true",
            "B -> A",
            "C -> return",
        ],
    );
}

#[test]
fn a_branch_that_decides_nothing_is_not_named() {
    check(
        "if x { log() } if y { panic!() } let g = || { return 1 }; a().await",
        &["Start -> A", "A -> return"],
    );
}

#[test]
fn only_a_suspension_point_loops_when_it_is_suspended() {
    let file = Scratch::new("async fn f() { while go() { a().await } }");
    let drawing = file.stdout("graph a.rs f");
    let loops = drawing.lines().filter(|line| line.contains("Suspended"));
    assert_eq!(Vec::from_iter(loops), ["    s2 -.->|\"Suspended\"| s2"]);
}
