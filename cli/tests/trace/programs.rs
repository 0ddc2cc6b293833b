//! Which program runs, and with what: as under `cargo run`, or from one file.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::{succeed, text, trace};

/// The command, with one folder for the builds of all tests.
pub fn command(folder: &Path) -> Command {
    let mut command = trace(folder);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    command.env("CARGO_TARGET_DIR", target);
    command
}

/// Traces in `folder`, and gives what the program printed, with the trace.
pub fn run(folder: &Path, arguments: &[&str]) -> (String, Value) {
    succeed(command(folder).args(["-o", "trace.json"]).args(arguments));
    let trace = serde_json::from_slice(&fs::read(folder.join("trace.json")).unwrap()).unwrap();
    let events = crate::events(&trace).iter();
    let printed = events.filter_map(|event| event["printed"].as_str());
    (printed.collect(), trace)
}

pub fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

#[test]
fn a_single_file_needs_no_crate_and_leaves_none() {
    let folder = tempfile::tempdir().unwrap();
    let source = "\u{feff}#[unawait::suspend]\r
        async fn greet(name: String) { println!(\"Hello, {name}!\"); }\r
        fn main() { unawait::block_on(greet(std::env::args().nth(1).unwrap())) }\r\n";
    write(folder.path(), &[("1. Übung's.rs", source)]);
    let (printed, trace) = run(folder.path(), &["1. Übung's.rs", "--", "world"]);
    assert_eq!(printed, "Hello, world!\n");
    assert_eq!(trace["program"], "1. Übung's");
    let greet = &trace["functions"][0];
    assert!(text(&trace["files"][text(&greet["file"])]).contains("async fn greet"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_single_file_is_not_taken_for_an_earlier_one_of_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("ada/task.rs", "fn main() { print!(\"ada/task.rs\") }"),
        ("bob/task.rs", "fn main() { print!(\"bob/task.rs\") }"),
    ];
    write(folder.path(), &files);
    for (name, _) in files {
        assert_eq!(run(folder.path(), &[name]).0, name);
    }
}

#[test]
fn a_package_runs_as_under_cargo_run() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "package = { name = 'choices', edition = '2024', default-run = 'usual' }
        features = { default = ['a'], a = [], b = [], c = [] }
        [workspace]";
    let program = r#"fn main() {
        let features = [cfg!(feature = "a"), cfg!(feature = "b"), cfg!(feature = "c")];
        let unused = ();
        let [greeting, name] = ["GREETING", "CARGO_PKG_NAME"].map(|it| std::env::var(it).unwrap());
        print!("{greeting} {name} {features:?}");
    }"#;
    let files = [
        ("Cargo.toml", manifest),
        (".cargo/config.toml", "env.GREETING = 'hello'"),
        ("src/bin/usual.rs", program),
        ("src/bin/broken.rs", "not Rust"),
        ("examples/other.rs", program),
    ];
    write(folder.path(), &files);
    let cases: [(&[&str], &str, &str); 3] = [
        (&[], "usual", "[true, false, false]"),
        (
            &["--no-default-features", "-F", "b", "--features", "c"],
            "usual",
            "[false, true, true]",
        ),
        (
            &["examples/other.rs", "--all-features"],
            "other",
            "[true, true, true]",
        ),
    ];
    for (arguments, name, features) in cases {
        let (printed, trace) = run(folder.path(), arguments);
        // The compiler's warning is no part of it.
        assert_eq!(printed, format!("hello choices {features}"));
        assert_eq!(trace["program"], name);
    }
}
