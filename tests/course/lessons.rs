//! In a lesson, each `rust` or `java` block is a whole program, and the next `text` block is its output.
//! The `rs` block under `<!-- short view: NAME -->` is the machine of a function of the last program.
//! With `UPDATE_DOCS=1` both are written into the lessons.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crate::judge::{Judge, Program};
use crate::{assert_none, exercises, pack, read};

const JAVA: &str = "```java\n";
const SHORT_VIEW: &str = "<!-- short view: ";

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn figures_are_what_their_programs_print() {
    let chapters: BTreeSet<_> = exercises().into_iter().map(|it| it.chapter).collect();
    let mut problems = Vec::new();
    for chapter in chapters {
        let path = pack().join("exercises").join(&chapter).join("README.md");
        let mut lesson = read(&path);
        let (programs, places): (Vec<_>, Vec<_>) = figures(&chapter, &lesson).into_iter().unzip();
        assert!(!programs.is_empty(), "{chapter} has no figure");
        let outcomes = Judge::new(&pack(), &chapter).run(&programs);
        let outcomes = outcomes.unwrap_or_else(|error| panic!("{error}"));
        let mut blocks = [short_views(&lesson), java_figures(&lesson)].concat();
        let fences = 4 * programs.len() + 2 * blocks.len() + 2 * lesson.matches(JAVA).count();
        let unchecked = lesson.matches("```").count() != fences;
        assert!(!unchecked, "{chapter} has an unchecked block");
        for (place, outcome) in places.into_iter().zip(outcomes) {
            match outcome.succeeded {
                true => blocks.push((place, outcome.text)),
                false => problems.push(format!("a program of {chapter} fails:\n{}", outcome.text)),
            }
        }
        // Last first, so that a rewritten figure does not shift those still to come.
        blocks.sort_by_key(|(place, _)| place.start);
        for (place, real) in blocks.into_iter().rev() {
            let shown = &lesson[place.clone()];
            if std::env::var_os("UPDATE_DOCS").is_some() {
                lesson.replace_range(place, &real);
                std::fs::write(&path, &lesson).unwrap();
            } else if shown != real {
                problems.push(format!(
                    "{chapter} shows\n{shown}but its program prints\n{real}\
                     If that is right, run this test with UPDATE_DOCS=1."
                ));
            }
        }
    }
    assert_none(&problems);
}

/// Each program of a lesson, with the place of its output.
fn figures(chapter: &str, lesson: &str) -> Vec<(Program, Range<usize>)> {
    let (mut figures, mut from) = (Vec::new(), 0);
    while let Some(code) = block(lesson, from, "rust") {
        let output = block(lesson, code.end, "text");
        let output = output.unwrap_or_else(|| panic!("a program of {chapter} has no output"));
        from = output.end;
        let program = Program {
            name: format!("figure{}", figures.len() + 1),
            source: lesson[code].to_owned(),
            patience: None,
        };
        figures.push((program, output));
    }
    figures
}

/// The place of each Java program's output, with what it prints.
fn java_figures(lesson: &str) -> Vec<(Range<usize>, String)> {
    let figure = |(at, _)| {
        let program = block(lesson, at, "java").unwrap();
        let place = block(lesson, program.end, "text").unwrap();
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("Lesson.java");
        std::fs::write(&file, &lesson[program]).unwrap();
        (place, printed_by(Command::new("java").arg(file)))
    };
    lesson.match_indices(JAVA).map(figure).collect()
}

/// The place of each short view, with what the command prints for it.
fn short_views(lesson: &str) -> Vec<(Range<usize>, String)> {
    let view = |(at, _)| {
        let (name, _) = lesson[at + SHORT_VIEW.len()..].split_once(" -->").unwrap();
        let program = block(lesson, lesson[..at].rfind("```rust\n").unwrap(), "rust").unwrap();
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lesson.rs");
        std::fs::write(&file, &lesson[program]).unwrap();
        let mut command = Command::new(env!("CARGO"));
        command.args(["run", "--quiet", "--package=cargo-unawait", "--", "expand"]);
        let printed = printed_by(command.arg(file).args([name, "--short"]));
        (block(lesson, at, "rs").unwrap(), printed)
    };
    lesson.match_indices(SHORT_VIEW).map(view).collect()
}

fn printed_by(command: &mut Command) -> String {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [printed, errors] = [output.stdout, output.stderr].map(String::from_utf8);
    assert!(output.status.success(), "{}", errors.unwrap());
    printed.unwrap().replace("\r\n", "\n")
}

/// The inside of the next fenced block of this language.
fn block(lesson: &str, from: usize, language: &str) -> Option<Range<usize>> {
    let fence = format!("```{language}\n");
    let start = from + lesson[from..].find(&fence)? + fence.len();
    Some(start..start + lesson[start..].find("```")?)
}
