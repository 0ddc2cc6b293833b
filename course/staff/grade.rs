//! Grades a class: `cargo run --example grade -- CLASS`, where CLASS has a folder for each student.
//!
//! The marks go to the standard output as CSV, and each failure's message to the standard error.

mod exercise;
mod judge;
mod limits;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use exercise::{Exercise, name_of, sorted_entries};
use judge::{Judge, Program};

const USAGE: &str = "usage: cargo run --example grade -- CLASS\n\
                     CLASS is a folder that holds one folder for each student.";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let result = match &arguments[..] {
        [flag] if flag == "--help" || flag == "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        [class] => grade_class(Path::new(class)),
        _ => Err(io::Error::other(USAGE)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn grade_class(class: &Path) -> io::Result<()> {
    let pack = Path::new(env!("CARGO_MANIFEST_DIR"));
    let exercises = Exercise::all(pack)?;
    let mut students = sorted_entries(class)?;
    students.retain(|path| path.is_dir() && !name_of(path).starts_with('.'));
    if students.is_empty() {
        let problem = format!("{} holds no student's folder\n{USAGE}", class.display());
        return Err(io::Error::other(problem));
    }

    let names: Vec<_> = exercises.iter().map(|exercise| &*exercise.name).collect();
    println!("student,passed,{}", names.join(","));
    let judge = Judge::new(pack, &std::process::id().to_string());
    let graded = students.iter().try_for_each(|student| {
        let marks = grade_student(&judge, pack, &exercises, student)?;
        let passed = marks.iter().filter(|mark| **mark == "pass").count();
        println!("{},{passed},{}", cell(&name_of(student)), marks.join(","));
        Ok(())
    });
    graded.and(judge.clean())
}

/// A mark for each exercise.
fn grade_student(
    judge: &Judge,
    pack: &Path,
    exercises: &[Exercise],
    student: &Path,
) -> io::Result<Vec<&'static str>> {
    let mut marks = vec!["missing"; exercises.len()];
    let (mut positions, mut programs) = (Vec::new(), Vec::new());
    for (position, exercise) in exercises.iter().enumerate() {
        let Some(file) = find_answer(student, exercise) else {
            continue;
        };
        match fs::read_to_string(&file).map(|answer| exercise.program(pack, &answer)) {
            Ok(Some(source)) => {
                positions.push(position);
                programs.push(Program {
                    name: exercise.name.clone(),
                    source,
                    patience: None,
                });
            }
            Ok(None) => marks[position] = "checks changed",
            Err(error) => {
                eprintln!("== cannot read {}: {error}\n", file.display());
                marks[position] = "unreadable";
            }
        }
    }
    for (position, outcome) in positions.into_iter().zip(judge.run(&programs)?) {
        marks[position] = match outcome.compiled {
            true if outcome.passed() => "pass",
            true => "fail",
            false => "does not compile",
        };
        if !outcome.passed() {
            let (student, exercise) = (name_of(student), &exercises[position].name);
            eprintln!("== {student}: {exercise}\n{}", outcome.text);
        }
    }
    Ok(marks)
}

/// A student may hand in the repository, the pack, its `exercises/`, or loose files.
fn find_answer(student: &Path, exercise: &Exercise) -> Option<PathBuf> {
    let nested = ["course/exercises", "exercises", ""];
    let nested = nested.map(|folder| exercise.file_in(&student.join(folder)));
    let loose = student.join(format!("{}.rs", exercise.name));
    nested
        .into_iter()
        .chain([loose])
        .find(|file| file.is_file())
}

/// A CSV cell that a spreadsheet takes as text, never as a formula.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let guard = if is_formula { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
