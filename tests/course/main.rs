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

fn pack() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("course")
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
