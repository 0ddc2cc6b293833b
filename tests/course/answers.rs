//! Each solution passes. Each starter and wrong answer fails, with the message on file.

use std::process::Command;
use std::time::Duration;

use toml::{Table, Value};

use crate::exercise::Exercise;
use crate::judge::{Judge, Outcome, Program};
use crate::{assert_none, cargo_in_pack, exercises, limits, pack, read};

/// An answer, and the text that its failure must show. A solution has none.
struct Case {
    title: String,
    program: Program,
    message: Option<String>,
}

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn solutions_pass() {
    let solution = |exercise: &Exercise| Case {
        title: format!("the solution of {}", exercise.name),
        program: program(exercise, "", &source(exercise, "solutions")),
        message: None,
    };
    let cases = exercises().iter().map(solution).collect();
    compare(cases, |programs| run_in_pack(programs, "_sol"));
}

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn the_frames_to_predict_do_not_hang_on_written_types() {
    let mut all = exercises().into_iter();
    let exercise = all.find(|it| it.name == "frame1_predict").unwrap();
    let mut solution = source(&exercise, "solutions");
    for (old, new) in [
        ("let prices =", "let prices: Vec<u32> ="),
        ("let total =", "let total: u32 ="),
        ("let _timer: Stopwatch =", "let _timer ="),
        ("let name =", "let name: String ="),
        ("let line =", "let line: String ="),
    ] {
        assert!(solution.contains(old), "{old}");
        solution = solution.replace(old, new);
    }
    let case = Case {
        title: "frame1_predict with the other types written".to_owned(),
        program: program(&exercise, "", &solution),
        message: None,
    };
    judge("types", vec![case]);
}

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn starters_fail() {
    let starter = |exercise: &Exercise| Case {
        title: format!("the starter of {} (has it been worked on?)", exercise.name),
        program: program(exercise, "", &source(exercise, "exercises")),
        message: Some(text(&on_file(exercise), "starter")),
    };
    let cases = exercises().iter().map(starter).collect();
    compare(cases, |programs| run_in_pack(programs, ""));
}

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn wrong_answers_fail() {
    let mut cases = Vec::new();
    for exercise in exercises() {
        let file = on_file(&exercise);
        let answers = file.get("wrong").and_then(Value::as_array);
        for (number, wrong) in answers.into_iter().flatten().enumerate() {
            let title = format!("{}, \"{}\"", exercise.name, text(wrong, "idea"));
            let answer = edited(source(&exercise, "solutions"), wrong, &title);
            let mut program = program(&exercise, &format!("_{number}"), &answer);
            let message = text(wrong, "message");
            if message.starts_with("hang:") {
                program.patience = Some(1);
            }
            cases.push(Case {
                title,
                program,
                message: Some(message),
            });
        }
    }
    assert!(!cases.is_empty());
    judge("wrong", cases);
}

#[test]
fn rustlings_lists_the_exercises_in_the_order_of_their_paths() {
    let info: Table = read(&pack().join("info.toml")).parse().unwrap();
    let listed = info["exercises"].as_array().unwrap().iter();
    let listed = listed.map(|entry| (text(entry, "dir"), text(entry, "name")));
    let found = exercises().into_iter().map(|it| (it.chapter, it.name));
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(found));
}

fn judge(name: &str, cases: Vec<Case>) {
    compare(cases, |programs| {
        let outcomes = Judge::new(&pack(), name).run(programs);
        outcomes.unwrap_or_else(|error| panic!("{error}"))
    });
}

/// Runs the pack's own binaries of these names, which rustlings then need not build again.
fn run_in_pack(programs: &[Program], suffix: &str) -> Vec<Outcome> {
    let run = |command: &mut Command| limits::run(command, Duration::MAX).unwrap();
    run(cargo_in_pack("build").args(["--bins", "--keep-going"]));
    let outcome = |program: &Program| {
        let binary = format!("{}{suffix}", program.name);
        let ran = run(cargo_in_pack("run").args(["--bin", &binary]));
        Outcome {
            compiled: !ran.text.contains("error: could not compile"),
            succeeded: ran.status.is_some_and(|status| status.success()),
            text: ran.text,
        }
    };
    programs.iter().map(outcome).collect()
}

fn compare(cases: Vec<Case>, run: impl FnOnce(&[Program]) -> Vec<Outcome>) {
    let split = |case: Case| (case.program, (case.title, case.message));
    let (programs, expectations): (Vec<_>, Vec<_>) = cases.into_iter().map(split).unzip();
    let outcomes = run(&programs);
    let mut problems = Vec::new();
    for ((title, message), outcome) in expectations.into_iter().zip(outcomes) {
        let shown = &outcome.text;
        match message {
            None if outcome.passed() => {}
            None => problems.push(format!("{title} fails:\n{shown}")),
            Some(_) if outcome.succeeded => problems.push(format!("{title} passes")),
            // The compiler quotes source, so its text counts only where its error is the lesson.
            Some(message) if shown.contains(&message) => {
                if outcome.compiled == message.starts_with("error") {
                    problems.push(format!("{title} fails at the wrong stage:\n{shown}"));
                }
            }
            Some(message) => problems.push(format!("{title} does not say {message:?}:\n{shown}")),
        }
    }
    assert_none(&problems);
}

/// A wrong answer is kept as edits to the solution, so that the two cannot drift apart.
fn edited(mut source: String, wrong: &Value, title: &str) -> String {
    let edits = wrong.get("edits").and_then(Value::as_array);
    for edit in edits.unwrap_or_else(|| panic!("{title} has no `edits`")) {
        let (old, new) = (text(edit, "old"), text(edit, "new"));
        let count = source.matches(&old).count();
        assert_eq!(count, 1, "{title}: {old:?} must be in the solution once");
        source = source.replace(&old, &new);
    }
    source
}

fn on_file(exercise: &Exercise) -> Value {
    let path = pack().join(format!("staff/wrong/{}.toml", exercise.chapter));
    let (parsed, path) = (read(&path).parse::<Table>(), path.display());
    let mut file = parsed.unwrap_or_else(|error| panic!("{path}: {error}"));
    assert_eq!(file.get("version"), Some(&Value::Integer(1)), "{path}");
    let entry = file.remove(&exercise.name);
    entry.unwrap_or_else(|| panic!("{path} has no [{}]", exercise.name))
}

fn program(exercise: &Exercise, suffix: &str, answer: &str) -> Program {
    let name = format!("{}{suffix}", exercise.name);
    let source = exercise.program(&pack(), answer);
    Program {
        source: source.unwrap_or_else(|| panic!("{name} does not end by calling its checks")),
        name,
        // A busy machine is no hang.
        patience: Some(120),
    }
}

fn source(exercise: &Exercise, folder: &str) -> String {
    read(&exercise.file_in(&pack().join(folder)))
}

fn text(table: &Value, key: &str) -> String {
    let value = table.get(key).and_then(Value::as_str);
    let value = value.unwrap_or_else(|| panic!("no text for `{key}` in {table:?}"));
    value.to_owned()
}
