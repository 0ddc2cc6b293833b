//! Snapshots of every view, and the promises that a snapshot cannot show.

use std::fs;
use std::process::Command;

use insta::assert_snapshot;

use crate::{Scratch, root, stdout_of, unawait};

fn view(arguments: &str) -> String {
    stdout_of(unawait(&root().join("cli/tests/samples")).args(arguments.split(' ')))
}

#[test]
fn expand() {
    assert_snapshot!("expand_one", view("expand shop.rs report"));
    assert_snapshot!("expand_unannotated", view("expand shop.rs load"));
}

#[test]
fn short() {
    assert_snapshot!("short", view("expand shop.rs retry --short"));
}

#[test]
fn passes() {
    let passes = view("passes shop.rs report");
    assert!(passes.ends_with(&view("expand shop.rs report --short")));
    assert_snapshot!("passes", passes);
}

#[test]
fn the_short_view_takes_several_functions_and_the_passes_one() {
    let file = Scratch::new("mod a { async fn f() {} } mod b { async fn f() {} }");
    assert_eq!(
        file.stdout("expand a.rs f --short")
            .matches("enum Label")
            .count(),
        2
    );
    assert!(file.error("passes a.rs f").contains("a::f"));
    assert_eq!(file.stdout("expand a.rs --short"), "");
}

#[test]
fn the_short_view_without_a_name_is_of_each_annotated_function() {
    let file = Scratch::new(
        "#[suspend] async fn f() { #[suspend] async fn inner() {} } async fn plain() {}
        impl A { #[unawait::suspend] async fn g() {} }",
    );
    let each = ["f", "inner", "g"].map(|name| file.stdout(&format!("expand a.rs {name} --short")));
    assert_eq!(file.stdout("expand a.rs --short"), each.join("\n"));
}

#[test]
fn explain() {
    assert_snapshot!("explain_shop", view("explain shop.rs"));
    assert_snapshot!("explain_mistakes", view("explain mistakes.rs"));
    assert_snapshot!("explain_json", view("explain shop.rs report --format json"));
    assert_snapshot!(
        "explain_json_mistakes",
        view("explain mistakes.rs --format json")
    );
}

#[test]
fn graph() {
    for format in ["mermaid", "dot", "svg"] {
        let drawing = view(&format!("graph shop.rs retry --format {format}"));
        assert_snapshot!(format!("graph_{format}"), drawing);
    }
}

#[test]
fn help() {
    let pages = [
        "--help",
        "expand --help",
        "passes --help",
        "explain --help",
        "graph --help",
    ];
    assert_snapshot!("help", pages.map(view).join("\n----\n\n"));
}

#[test]
fn a_whole_file_keeps_all_but_its_annotated_functions() {
    let original = include_str!("../samples/shop.rs").replace("\r\n", "\n");
    let expanded =
        view("expand shop.rs").replacen("\n#![allow(unused_doc_comments, unused_imports)]", "", 1);
    let (first_line, expanded) = expanded.split_once('\n').unwrap();
    let version = concat!("belongs to unawait ", env!("CARGO_PKG_VERSION"));
    assert!(first_line.starts_with("// ") && first_line.contains(version));
    assert!(expanded.starts_with(&original[..original.find("#[suspend]").unwrap()]));
    assert!(expanded.ends_with(&original[original.find("\nasync fn load").unwrap()..]));
    assert!(expanded.contains("impl Till {\n    // Between two functions.\n    "));
    assert!(!expanded.contains("suspend]"), "{expanded}");
}

#[test]
fn an_expanded_file_runs_as_the_original_does() {
    // Its own lock file and target directory would mean building every dependency again.
    let package = root().join("target/expanded-sample");
    fs::create_dir_all(package.join("src/bin")).unwrap();
    let manifest = "[workspace]\n[package]\nname = 'sample'\nedition = '2024'\n\
        [dependencies]\nunawait.path = '../../runtime'\n[profile.dev]\ndebug = 'line-tables-only'\n";
    for (file, text) in [
        ("Cargo.toml", manifest),
        ("Cargo.lock", include_str!("../../../Cargo.lock")),
        ("src/bin/original.rs", include_str!("../samples/shop.rs")),
        ("src/bin/expanded.rs", &view("expand shop.rs")),
    ] {
        fs::write(package.join(file), text).unwrap();
    }
    for program in ["original", "expanded"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .current_dir(&package)
            .args(["run", "--bin", program, "--target-dir"]);
        assert_eq!(
            stdout_of(cargo.arg(format!("{}/..", env!("CARGO_TARGET_TMPDIR")))),
            "héllo\nsaved report 7\nreport 7: 21\nSome(1)\nthank you,\n  come again (8)\n"
        );
    }
}

#[test]
fn a_borrowed_argument_gets_a_warning_before_2024() {
    let warns = |argument: &str, edition: &str| {
        let file = Scratch::new(format!(
            "impl A {{ #[suspend] async fn f({argument}) {{}} }}"
        ));
        let mut command = unawait(file.path());
        let output = command
            .args(["expand", "a.rs", "--edition", edition])
            .output();
        String::from_utf8(output.unwrap().stderr)
            .unwrap()
            .contains("+ use<'_>")
    };
    for argument in ["&self", "text: &str", "text: Cow<'_, str>"] {
        assert!(
            warns(argument, "2021") && !warns(argument, "2024"),
            "{argument}"
        );
    }
    assert!(!warns("self, n: u32, text: &'static str", "2021"));
}

#[test]
fn source_text_stays_text_in_every_view() {
    let file = Scratch::new("async fn f() {\n g(\"</text>&\\\"%%{\u{1b}[2J\").await\n}");
    for (arguments, escaped) in [
        (
            "graph a.rs f --format svg",
            r#"g("&lt;/text&gt;&amp;\"%%{�[2J")"#,
        ),
        (
            "graph a.rs f --format dot",
            r#"g(\"</text>&amp;\\\"%%{�[2J\")"#,
        ),
        (
            "graph a.rs f",
            "g(#34;#60;/text#62;#38;#92;#34;#37;#37;{�#91;2J#34;)",
        ),
        ("explain a.rs", r#"g("</text>&\"%%{�[2J")"#),
    ] {
        let output = file.stdout(arguments);
        assert!(output.contains(escaped), "{output}");
    }
}

#[test]
fn a_function_stays_async_if_another_attribute_needs_that() {
    let stays_async = |text: &str| {
        let expanded = Scratch::new(text).stdout("expand a.rs");
        for attribute in ["async_trait", "tokio::main", "inline"] {
            assert_eq!(
                expanded.matches(attribute).count(),
                text.matches(attribute).count()
            );
        }
        expanded.contains("async fn f(")
    };
    assert!(stays_async(
        "#[async_trait] impl A for B { #[suspend] async fn f(&self) {} }"
    ));
    assert!(stays_async(
        "#[suspend] #[cfg_attr(unix, tokio::main)] async fn f() {}"
    ));
    assert!(!stays_async(
        "#[suspend] #[cfg_attr(unix, inline)] async fn f() {}"
    ));
    assert!(!stays_async(
        "#[async_trait] trait A {} impl B { #[suspend] async fn f(&self) {} }"
    ));
}

#[test]
fn other_attributes_never_keep_a_function_from_being_explained() {
    let file = Scratch::new("#[instrument] async fn f((a, _): Pair) { g(a).await }");
    assert_eq!(
        file.json("explain a.rs")["functions"][0]["points"][0]["label"],
        "G"
    );
}

#[test]
fn a_cfg_inside_an_expanded_function_gets_a_warning() {
    let file = Scratch::new("#[suspend] async fn f() { #[cfg(windows)] g().await; }");
    let output = unawait(file.path())
        .args(["expand", "a.rs"])
        .output()
        .unwrap();
    assert!(output.status.success());
    assert!(
        output
            .stderr
            .starts_with(b"warning: `f` is expanded with a guess")
    );
}

#[test]
fn a_value_without_a_name_is_described() {
    let file = Scratch::new("\nasync fn f(_: Lock) { for x in all() { cost(x) + g().await; } }");
    let json = file.json("explain a.rs");
    let temporaries = json["functions"][0]["points"][0]["temporaries"]
        .as_array()
        .unwrap();
    let descriptions: Vec<_> = temporaries.iter().map(|t| &t["description"]).collect();
    assert_eq!(
        descriptions,
        [
            "an unnamed `Lock`",
            "the iterator over `all()`",
            "the value of `cost(x)`"
        ]
    );
    assert!(temporaries.iter().all(|temporary| temporary["line"] == 2));
}

#[test]
fn a_box_shows_an_await_that_is_spread_over_lines() {
    let file = Scratch::new("async fn f() {\n  db\n    .get(\n      1,\n    )\n    .await?;\n}");
    let drawing = file.stdout("graph a.rs f");
    assert!(drawing.contains("line 6: db.get(1).await\""), "{drawing}");
}

#[test]
fn a_long_quiet_stretch_is_folded() {
    let quiet = "    work();\n".repeat(30);
    let text =
        Scratch::new(format!("async fn f() {{\n{quiet}    g().await;\n}}")).stdout("explain a.rs");
    assert!(text.contains("... 26 lines"), "{text}");
    assert_eq!(text.matches("work()").count(), 4);
}
