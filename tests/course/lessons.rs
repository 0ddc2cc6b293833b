//! In a lesson, each `rust` block is a whole program, and the next `text` block is its output.
//! With `UPDATE_DOCS=1` the outputs are written into the lessons.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::judge::{Judge, Program};
use crate::{assert_none, exercises, pack, read};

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
        // Last first, so that a rewritten figure does not shift those still to come.
        for (place, outcome) in places.into_iter().zip(outcomes).rev() {
            let (shown, real) = (&lesson[place.clone()], &outcome.text);
            if !outcome.succeeded {
                problems.push(format!("a program of {chapter} fails:\n{real}"));
            } else if std::env::var_os("UPDATE_DOCS").is_some() {
                lesson.replace_range(place, real);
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
    let fences = lesson.matches("```").count();
    assert_eq!(
        fences,
        4 * figures.len(),
        "{chapter} has an unchecked block"
    );
    figures
}

/// The inside of the next fenced block of this language.
fn block(lesson: &str, from: usize, language: &str) -> Option<Range<usize>> {
    let fence = format!("```{language}\n");
    let start = from + lesson[from..].find(&fence)? + fence.len();
    Some(start..start + lesson[start..].find("```")?)
}
