//! The course is true: starters and wrong answers fail for their stated reasons, solutions pass,
//! and the lessons show what their programs print.

mod answers;
mod grading;
mod lessons;

#[path = "../../course/staff/exercise.rs"]
mod exercise;
#[allow(dead_code, reason = "only the grader cleans up after itself")]
#[path = "../../course/staff/judge.rs"]
mod judge;
#[path = "../../course/staff/limits.rs"]
mod limits;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

fn pack() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("course")
}

fn cargo_in_pack(subcommand: &str) -> Command {
    // With the repository's lock file, cargo needs no network to choose versions.
    static LOCK_FILE: Once = Once::new();
    LOCK_FILE.call_once(|| {
        std::fs::copy(pack().join("../Cargo.lock"), pack().join("Cargo.lock")).unwrap();
    });
    let mut command = Command::new(env!("CARGO"));
    command
        .args([
            subcommand,
            "--quiet",
            "--color=never",
            "--target-dir=target",
        ])
        // A busy machine is no hang.
        .env("COURSE_PATIENCE", "120")
        .current_dir(pack());
    command
}

fn read(path: &Path) -> String {
    let text = std::fs::read_to_string(path);
    let text = text.unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    text.replace("\r\n", "\n")
}

fn exercises() -> Vec<exercise::Exercise> {
    exercise::Exercise::all(&pack()).unwrap()
}

/// Fails with every problem at once, since each run of the judge is slow.
#[track_caller]
fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "\n{}", problems.join("\n\n"));
}
