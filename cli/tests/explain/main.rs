//! Runs `cargo unawait explain` on whole projects and under `--rustc`, and checks it against rustc.
//!
//! The compiler is the one on `PATH`. The tests that run it are ignored; `.ci/rustc` runs those.

mod cancel;
mod ecosystem;
mod failures;
mod gate;
mod mistakes;
mod projects;
mod released;
mod send;
mod sizes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const MANIFEST: (&str, &str) = ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2024'\n");

/// A folder of its own, with a space and a non-ASCII letter in its path.
struct Folder {
    path: PathBuf,
    _temporary: tempfile::TempDir,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder {
            path: temporary.path().join("my café"),
            _temporary: temporary,
        };
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// A program that runs in this folder, and knows nothing of the cargo that runs the tests.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for variable in ["CARGO", "CARGO_TARGET_DIR", "CLICOLOR_FORCE", "RUSTC"] {
            command.env_remove(variable);
        }
        command.current_dir(&self.path);
        command
    }

    fn unawait(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_cargo-unawait"));
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        stdout_of(&mut self.unawait(arguments))
    }

    #[track_caller]
    fn explain(&self, arguments: &str) -> Functions {
        Functions::parse(&self.text(&format!("explain {arguments} --format json")))
    }

    /// The standard output and the standard error of a command that must fail.
    #[track_caller]
    fn failure(&self, arguments: &str) -> (String, String) {
        failure_of(&mut self.unawait(arguments))
    }
}

#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let (succeeded, stdout, stderr) = texts(command.output().unwrap());
    assert!(succeeded, "{command:?} failed:\n{stderr}");
    stdout
}

#[track_caller]
fn failure_of(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    let (_, stdout, stderr) = texts(output);
    (stdout, stderr)
}

fn texts(output: Output) -> (bool, String, String) {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.success(),
        text(output.stdout),
        text(output.stderr),
    )
}

/// The `functions` of a JSON document.
struct Functions(Vec<Value>);

impl Functions {
    fn parse(json: &str) -> Functions {
        let document: Value = json.parse().unwrap();
        assert_eq!(document["version"], 1);
        Functions(items(&document["functions"]).to_vec())
    }

    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|it| text(&it["name"])).collect()
    }

    #[track_caller]
    fn get(&self, name: &str) -> &Value {
        let found = self.0.iter().find(|function| function["name"] == name);
        found.unwrap_or_else(|| panic!("no {name} in {:?}", self.names()))
    }

    /// A function's notes of one kind.
    #[track_caller]
    fn notes(&self, name: &str, kind: &str) -> Vec<&Value> {
        let notes = items(&self.get(name)["notes"]).iter();
        notes.filter(|note| note["kind"] == kind).collect()
    }

    /// Checks that a function has one note of this kind, and that its message has all these parts.
    #[track_caller]
    fn assert_note(&self, name: &str, kind: &str, parts: &[&str]) {
        let notes = self.notes(name, kind);
        assert_eq!(notes.len(), 1, "{name}: {notes:#?}");
        let message = text(&notes[0]["message"]);
        assert!(parts.iter().all(|it| message.contains(it)), "{message}");
    }

    /// Checks each `name bytes` that a program printed.
    #[track_caller]
    fn assert_sizes(&self, printed: &str) {
        assert_ne!(printed, "");
        for line in printed.lines() {
            let (name, bytes) = line.rsplit_once(' ').unwrap();
            assert_eq!(
                self.get(name)["rustc"]["bytes"].to_string(),
                bytes,
                "{name}"
            );
        }
    }
}

#[track_caller]
fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[track_caller]
fn text(string: &Value) -> &str {
    string.as_str().unwrap()
}

/// The `name` of each object in a list.
fn names(list: &Value) -> Vec<&str> {
    items(list).iter().map(|it| text(&it["name"])).collect()
}

/// The number of the first line of `source` that holds `part`.
#[track_caller]
fn line_of(source: &str, part: &str) -> usize {
    source.lines().position(|it| it.contains(part)).unwrap() + 1
}
