//! Runs `cargo unawait` as a user does.

mod edges;
mod exam;
mod input;
mod macros;
mod manual;
mod notes;
mod reasons;
mod views;

use std::fs;
use std::path::Path;
use std::process::Command;

/// The root of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The command as cargo would start it, whatever the environment says about colour.
fn unawait(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-unawait"));
    command.arg("unawait").current_dir(folder);
    for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command
}

/// What a command prints, which must succeed.
#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{stderr}");
    String::from_utf8(output.stdout).unwrap()
}

/// A folder of its own that holds one file, `a.rs`.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new(text: impl AsRef<[u8]>) -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.rs"), text).unwrap();
        Scratch(folder)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    #[track_caller]
    fn stdout(&self, arguments: &str) -> String {
        stdout_of(unawait(self.path()).args(arguments.split(' ')))
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> serde_json::Value {
        self.stdout(&format!("{arguments} --format json"))
            .parse()
            .unwrap()
    }

    /// The message of a command that must fail.
    #[track_caller]
    fn error(&self, arguments: &str) -> String {
        let output = unawait(self.path())
            .args(arguments.split(' '))
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        stderr
            .strip_prefix("error: ")
            .unwrap()
            .trim_end()
            .to_owned()
    }
}
