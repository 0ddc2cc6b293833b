//! `trace`: runs a program and records what its coroutines do.
//!
//! [`program`] builds and runs it, [`recording`] and [`code`] make a [`Trace`] of what it left,
//! and [`page`] and [`chrome`] are views of that.

mod chrome;
mod code;
mod format;
mod page;
mod program;
mod recording;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{ValueEnum, value_parser};

use format::Trace;

/// Run a program and write a page that steps through the run
///
/// The page is one HTML file that works offline. It shows the source beside its state machine, the
/// frames with their values, the jobs, and what each thread did. A program that panics, deadlocks
/// or has to be stopped still gives a page.
#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "trace.html")]
    output: PathBuf,
    /// What to write [default: json if FILE ends in .json, or else page]
    #[arg(long)]
    format: Option<Format>,
    /// Run nothing, and read a trace that was saved with `--format json`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["Target", "Run"])]
    from: Option<PathBuf>,
    #[command(flatten, next_help_heading = "What to run")]
    target: program::Target,
    #[command(flatten, next_help_heading = "Limits")]
    run: Run,
}

#[derive(clap::Args)]
struct Run {
    /// Cut the trace after this many events
    #[arg(long, value_name = "COUNT", default_value_t = 100_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_events: u32,
    /// Stop the program if it runs longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One HTML file that steps through the run
    Page,
    /// The trace itself, with a version
    Json,
    /// The Chrome trace format, which Perfetto opens
    Chrome,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    let output = &arguments.output;
    let cannot_write = || format!("cannot write {}", output.display());
    check_place(output).with_context(cannot_write)?;
    let trace = match &arguments.from {
        Some(path) => {
            Trace::read(path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => record(&arguments.target, &arguments.run)?,
    };
    let is_json = output.extension().is_some_and(|ending| ending == "json");
    let by_name = if is_json { Format::Json } else { Format::Page };
    let text = match arguments.format.unwrap_or(by_name) {
        Format::Page => page::render(&trace)?,
        Format::Json => serde_json::to_string(&trace)? + "\n",
        Format::Chrome => chrome::render(&trace)?,
    };
    fs::write(output, text).with_context(cannot_write)?;
    let events = trace.events.len().saturating_sub(1);
    crate::output::print(&format!("wrote {} ({events} events)\n", output.display()))
}

/// Finds the usual mistakes in the path before the program has been built and run for nothing.
fn check_place(output: &Path) -> Result<()> {
    ensure!(!output.is_dir(), "it is a folder");
    match output.parent().filter(|folder| *folder != Path::new("")) {
        Some(folder) if !folder.is_dir() => {
            anyhow::bail!("there is no folder {}", folder.display())
        }
        _ => Ok(()),
    }
}

fn record(target: &program::Target, run: &Run) -> Result<Trace> {
    let program = target.build()?;
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let ending = program.run(folder.path(), run)?;
    if !ending.success {
        crate::output::warn(&format!("{} {}", program.name, ending.message));
    }
    let events = recording::read(folder.path(), ending)?;
    let (files, functions) = code::collect(&events, &program.workspace);
    Ok(Trace {
        version: format::VERSION,
        program: program.name,
        files,
        functions,
        events,
    })
}
