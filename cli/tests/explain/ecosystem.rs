//! `--rustc` on a package that uses tokio, tracing, parking_lot and `#[suspend]`, and beside clippy.

use std::path::Path;

use serde_json::{Value, json};

use crate::{Folder, Functions, items, line_of, stdout_of, text};

const SAMPLE: &str = include_str!("samples/ecosystem.rs");

/// One folder for all runs, so that the dependencies are built once. Each package has its own name.
const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/ecosystem");

fn package(name: &str, source: &str) -> Folder {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("runtime");
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n\
         [dependencies]\nasync-trait = '0.1'\nparking_lot = '0.12'\ntracing = '0.1'\n\
         tokio = {{ version = '1', features = ['macros', 'rt', 'sync', 'time'] }}\n\
         unawait.path = '{}'\n[profile.dev]\ndebug = false",
        runtime.display(),
    );
    Folder::with(&[
        ("Cargo.toml", &manifest),
        ("Cargo.lock", include_str!("../../../Cargo.lock")),
        (
            "clippy.toml",
            "await-holding-invalid-types = ['std::net::Ipv4Addr']",
        ),
        ("src/main.rs", source),
    ])
}

fn explain(folder: &Folder) -> Functions {
    let mut command = folder.unawait("explain --rustc --format json --target-dir");
    Functions::parse(&stdout_of(command.arg(TARGET)))
}

fn cargo(folder: &Folder, subcommand: &str, flags: &[&str]) -> String {
    stdout_of(
        folder
            .command("cargo")
            .args([subcommand, "--target-dir", &format!("{TARGET}/unawait")])
            .args(flags),
    )
}

#[test]
#[ignore = "builds tokio"]
fn macros_and_attributes_keep_their_bytes_and_lines() {
    let folder = package("sized", SAMPLE);
    let functions = explain(&folder);
    functions.assert_sizes(&cargo(&folder, "run", &[]));
    for (name, marks) in [
        (
            "racing",
            &["// first race", "// handler", "// second race"][..],
        ),
        ("traced", &["// traced"]),
        ("Server::serve", &["// served"]),
        ("main", &["// in main"]),
    ] {
        let points = items(&functions.get(name)["rustc"]["points"]).iter();
        let lines: Vec<_> = points.map(|point| &point["line"]).collect();
        let expected: Vec<_> = marks.iter().map(|it| line_of(SAMPLE, it)).collect();
        assert_eq!(json!(lines), json!(expected), "{name}");
    }
    let callers = &functions.notes("large", "size")[0]["callers"];
    assert_eq!(
        crate::names(callers),
        ["racing", "limited", "traced", "Server::serve"]
    );
    let race = format!("line {}", line_of(SAMPLE, "// first race"));
    functions.assert_note("racing", "send", &["`local`", &race]);
    functions.assert_note("entered", "guard", &["`_inside`", "span"]);
    assert_eq!(functions.get("awaited_lock")["notes"], json!([]));
}

#[test]
#[ignore = "builds tokio"]
fn a_function_that_needs_its_attribute_is_measured_as_a_plain_copy() {
    let body = "(n: u32) -> u32 { if n == 0 { 0 } else { depth(n - 1).await + 1 } }";
    let folder = package(
        "twin",
        &format!(
            "#[unawait::suspend] async fn depth{body}\nasync fn plain{body}\n\
         fn main() {{ println!(\"depth {{}}\", size_of_val(&plain(1))) }}"
        ),
    );
    explain(&folder).assert_sizes(&cargo(&folder, "run", &[]));
}

#[test]
#[ignore = "runs clippy"]
fn all_that_clippy_finds_is_found() {
    let folder = package("linted", SAMPLE);
    let functions = explain(&folder);
    let messages = cargo(&folder, "clippy", &["--message-format=json"]);
    let mut found = 0;
    for message in messages
        .lines()
        .map(|it| it.parse::<Value>().unwrap()["message"].take())
    {
        if !message["code"]["code"]
            .as_str()
            .is_some_and(|it| it.starts_with("clippy::await_holding"))
        {
            continue;
        }
        let line = &message["spans"][0]["line_start"];
        // Clippy also reports a guard that has been dropped. That holds no lock, but is not `Send`.
        let is_released = *line == line_of(SAMPLE, "let mut guard");
        let kind = if is_released { "send" } else { "guard" };
        let mut notes = functions.0.iter().flat_map(|it| items(&it["notes"]));
        assert!(
            notes.any(|it| it["line"] == *line && it["kind"] == kind),
            "{}",
            text(&message["rendered"])
        );
        found += 1;
    }
    assert!(found >= 12, "clippy found only {found}");
}
