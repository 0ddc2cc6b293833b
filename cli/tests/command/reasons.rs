//! What the views say of why a variable is kept.

use crate::{Scratch, root, stdout_of, unawait};

/// Checks what the last await keeps, as `name: why`. The `body` starts at line 1.
#[track_caller]
fn check(parameters: &str, body: &str, expected: &[&str]) {
    let file = Scratch::new(format!("async fn f({parameters}) {{ {body} }}"));
    let (json, text) = (file.json("explain a.rs"), file.stdout("explain a.rs"));
    let point = json["functions"][0]["points"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    let kept = ["variables", "temporaries"].into_iter();
    let mut rows = Vec::new();
    for kept in kept.flat_map(|key| point[key].as_array().unwrap()) {
        let why = kept["why"].as_str().unwrap();
        assert!(
            why.split("; ").all(|clause| text.contains(clause)),
            "{text}"
        );
        let name = kept.get("description").unwrap_or(&kept["name"]);
        rows.push(format!("{}: {why}", name.as_str().unwrap()));
    }
    assert_eq!(rows, expected);
}

#[test]
fn a_list_that_is_pushed_to_and_returned_is_read_again() {
    check(
        "",
        "let mut rows = Vec::new();\n rows.push(1);\n g().await;\n rows",
        &["rows: read again at line 4; lent at line 2"],
    );
}

#[test]
fn the_table_of_the_retention_example_is_kept_for_its_drop() {
    let arguments = ["explain", "examples/retention.rs", "sum_of_table"];
    let text = stdout_of(unawait(root()).args(arguments));
    let row = text.lines().find(|line| line.contains("keeps table"));
    assert!(
        row.unwrap()
            .contains("in case it has a destructor, since its type is not written"),
        "{text}"
    );
}

#[test]
fn the_read_is_one_of_the_value_that_is_kept() {
    check(
        "mut n: u32",
        "g().await;\n if a() { n = 0; h(n) }\n else { b(); let m = 1; h(m + m + m);\n h(n) }",
        &["n: read again at line 4"],
    );
    check(
        "n: u32",
        "g().await;\n\n unknown!(n);",
        &["n: the running macro names it"],
    );
    let file = Scratch::new("async fn f(n: u32) { g().await;\n\n unknown!(n); }");
    assert!(file.stdout("explain a.rs").contains("read again at line 3"));
}

#[test]
fn a_borrow_by_the_awaited_call_is_told_only_as_surely_as_it_is_known() {
    check(
        "s: String",
        "g(&s).await",
        &["s: the awaited call borrows it"],
    );
    check(
        "s: String",
        "g(key(&s)).await",
        &["s: the awaited call may borrow it"],
    );
    check(
        "job: Job",
        "job.run().await",
        &["job: the awaited call borrows it, or has taken it"],
    );
    check(
        "n: u32",
        "let r = &n;\n g().await;\n h(r)",
        &["n: `r` of line 1 may borrow it", "r: read again at line 3"],
    );
}

#[test]
fn a_number_has_no_destructor() {
    check(
        "n: u32",
        "h(&n); g().await;",
        &["n: lent at line 1, so it stays to the end of its scope"],
    );
    let file = Scratch::new("async fn f() { let n = count(); for i in 0..3 { g().await; } }");
    let text = file.stdout("explain a.rs");
    assert!(text.contains("kept in case it has a destructor"), "{text}");
    assert!(
        text.contains("a cancel drops what it awaits, then n\n"),
        "{text}"
    );
}

#[test]
fn a_value_without_a_name_is_told_by_what_made_it() {
    check(
        "",
        "h(loop {\n break g().await }, g().await)",
        &["the result of the `loop` at line 1: it waits for the rest of its expression"],
    );
    check(
        "",
        "let r = &make(); g().await;",
        &["the value of `make()`: a temporary, which lasts as long as `r` of line 1"],
    );
    check(
        "",
        "match &make() { _ => g().await }",
        &["the value of `make()`: a temporary, which Rust drops only when its statement ends"],
    );
    check(
        "",
        "unknown!(); g().await;",
        &["what `unknown!` has left: kept in case the macro has made something to drop later"],
    );
}
