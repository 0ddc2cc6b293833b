//! `exam`: sheets of small functions whose labels and frames are to be predicted.
//!
//! `question` makes up the functions. `sheet` prints them, with the answers that the transform gives.

mod question;
mod sheet;

use std::collections::HashSet;
use std::fs;
use std::hash::Hasher;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fnv::FnvHasher;
use oorandom::Rand32;

use question::Question;

/// Print an exam sheet for each student, or the answers, as Markdown
///
/// A sheet has four small functions, whose labels and frames are to be predicted by the rules of
/// the course's lessons 1 and 3. It follows from the seed and the student's name alone.
#[derive(clap::Args)]
pub struct Arguments {
    /// Any text. Keep it secret until the exam is over
    #[arg(long)]
    seed: String,
    /// The students' names or numbers
    #[arg(value_name = "STUDENT", required_unless_present = "class")]
    students: Vec<String>,
    /// A file with one student on each line
    #[arg(long, value_name = "FILE")]
    class: Option<PathBuf>,
    /// Print the same sheets with their answers
    #[arg(long)]
    answers: bool,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    let mut sheets = Vec::new();
    for student in students(&arguments)? {
        let questions = Question::all(&mut dice(&arguments.seed, &student));
        sheets.push(sheet::render(&student, &questions, arguments.answers)?);
    }
    crate::output::print(&sheets.join(sheet::PAGE_BREAK))
}

fn students(arguments: &Arguments) -> Result<Vec<String>> {
    let class = match &arguments.class {
        Some(path) => {
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => String::new(),
    };
    let named = arguments.students.iter().map(String::as_str);
    // A spreadsheet on a Mac may end its lines with `\r` alone.
    let all = named.chain(class.trim_start_matches('\u{feff}').split(['\n', '\r']));
    let students: Vec<_> = all.map(str::trim).filter(|it| !it.is_empty()).collect();
    ensure!(
        !students.is_empty(),
        "there is no student; name at least one"
    );
    let mut seen = HashSet::new();
    for student in &students {
        ensure!(
            seen.insert(student),
            "two students are called {student:?}, and would get the same sheet; add a number to one"
        );
    }
    Ok(students.into_iter().map(str::to_owned).collect())
}

/// The same numbers on every computer and every Rust, which std's hasher does not promise.
fn dice(seed: &str, student: &str) -> Rand32 {
    let mut hasher = FnvHasher::default();
    hasher.write(format!("{seed}\n{student}").as_bytes());
    Rand32::new(hasher.finish())
}
