//! `exam`: sheets of small functions whose labels and frames are to be predicted.
//!
//! `class` reads the students' names. The views' `generator` makes up the functions. `sheet`
//! prints them, with the answers that the transform gives.

mod class;
mod sheet;

use std::hash::Hasher;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fnv::FnvHasher;
use oorandom::Rand32;
use unawait_views::quiz::generator;
use unicode_normalization::UnicodeNormalization;

/// Print an exam sheet for each student, or the answers, as Markdown
///
/// A sheet has four small functions, whose labels and frames are to be predicted by the rules of
/// the course's lessons 1 and 3. It follows from the seed and the student's name alone.
#[derive(clap::Args)]
pub struct Arguments {
    /// Any text. Keep it secret until the exam is over
    #[arg(long, value_parser = seed)]
    seed: String,
    /// The students' names or numbers
    #[arg(value_name = "STUDENT", required_unless_present = "class")]
    students: Vec<String>,
    /// A text or CSV file in UTF-8, with one student on each line
    #[arg(long, value_name = "FILE")]
    class: Option<PathBuf>,
    /// Print the same sheets with their answers
    #[arg(long)]
    answers: bool,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    let mut sheets = Vec::new();
    for student in class::students(&arguments.students, arguments.class.as_deref())? {
        let questions = generator::functions(&mut dice(&arguments.seed, &student));
        sheets.push(sheet::render(&student, &questions, arguments.answers)?);
    }
    crate::output::print(&sheets.join(sheet::PAGE_BREAK))
}

/// `--seed "$SEED"` is empty if the variable was never set, and any student could guess that.
fn seed(text: &str) -> Result<String> {
    ensure!(
        !text.trim().is_empty(),
        "the seed is empty, so anybody could print the answers; choose a secret phrase"
    );
    Ok(text.nfc().collect())
}

/// The same numbers on every computer and every Rust, which std's hasher does not promise.
fn dice(seed: &str, student: &str) -> Rand32 {
    let mut hasher = FnvHasher::default();
    hasher.write(format!("{seed}\n{student}").as_bytes());
    Rand32::new(hasher.finish())
}
